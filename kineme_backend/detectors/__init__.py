"""Detectors of nods, shakes and other head movements, and the features that they see."""
