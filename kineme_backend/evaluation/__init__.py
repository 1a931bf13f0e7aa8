"""Held-out scores of recognisers and detectors, their reports, and the paper's experiments."""
