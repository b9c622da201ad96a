"""Rolls: making them, finishing them in a second step, revealing them, and reading them back."""
