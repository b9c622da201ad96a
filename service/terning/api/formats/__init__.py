"""Rolls for people and spreadsheets: tables and lines of text."""
