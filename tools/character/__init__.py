"""Builds assets/character.blend from MakeHuman's CC0 data."""
