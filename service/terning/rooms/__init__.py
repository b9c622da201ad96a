"""Rooms: making and changing them, their players and tokens, erasure, deletion and export."""
