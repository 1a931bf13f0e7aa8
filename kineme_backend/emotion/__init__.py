"""Emotion recognisers and their evaluation."""
