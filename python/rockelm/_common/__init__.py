"""What every estimator shares: its base, parameters, validation and runtime."""
