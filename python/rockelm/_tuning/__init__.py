"""The search over layers, and their blend."""
