"""Hidden layers."""
