"""Models for missing features."""
