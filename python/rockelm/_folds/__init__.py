"""Training rows, who trains and who validates, and what each fold sees."""
