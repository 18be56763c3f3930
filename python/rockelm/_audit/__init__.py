"""What held-out scores say of the training targets."""
