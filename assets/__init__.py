"""The shipped character and models."""
