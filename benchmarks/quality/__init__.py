"""RobustELMClassifier beside its peers, on real data."""
