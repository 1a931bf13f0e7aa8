"""Nods, shakes and other movements: detectors and their evaluation."""
