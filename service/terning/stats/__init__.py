"""Statistics of what was thrown, and exact odds."""
