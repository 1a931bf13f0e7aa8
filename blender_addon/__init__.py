"""Kineme's Blender extension."""
