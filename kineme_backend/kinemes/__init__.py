"""Kinemes: the codebook that turns motion into a sequence, and HMMs over those sequences."""
