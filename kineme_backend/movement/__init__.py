"""Head movements: velocity, acceleration and jerk; the detectors and their evaluation."""
