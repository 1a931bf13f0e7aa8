"""Fitting the generator to recorded motion."""
