"""What out-of-fold scores say of the training targets."""
