"""Rolls for people and spreadsheets: tables, lines of text, and what happened to each die."""
