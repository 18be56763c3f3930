"""The learners of the self-tuning models. Each is fitted once in every fold."""
