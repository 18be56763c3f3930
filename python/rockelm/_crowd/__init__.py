"""Labels from the votes of several annotators."""
