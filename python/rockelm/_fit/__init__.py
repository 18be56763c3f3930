"""The fit of a self-tuning model, from its plan to its result."""
