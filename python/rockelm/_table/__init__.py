"""From a user's table to numbers."""
