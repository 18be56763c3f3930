"""The self-tuning estimators, their pipeline, and what a fitted one can say of itself."""
