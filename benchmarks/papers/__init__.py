"""The three papers' experiments. The CSV files hold the accuracies that the papers report."""
