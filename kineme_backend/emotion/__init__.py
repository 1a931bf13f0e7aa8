"""Emotion recognisers, and the excerpts and features that they see."""
