"""The self-tuning classifier and its steps."""
