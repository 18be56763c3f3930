from instruction_sets import instruction_set  # noqa: F401
