"""The losses of the self-tuning models, and what each makes of out-of-fold estimates."""
