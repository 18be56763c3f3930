"""Measurements behind the documentation: `papers` and `quality` for accuracy, `timing` for asv."""
