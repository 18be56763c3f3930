"""Saved models: a ZIP archive of arrays and JSON. docs/file-format.md describes it."""
