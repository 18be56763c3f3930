"""Time and memory, for asv."""
