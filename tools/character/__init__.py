"""Builds the two characters in assets/ from MakeHuman's CC0 data."""
