"""The pages of each model."""
