"""Sampling a trajectory from the fitted parts of a model."""
