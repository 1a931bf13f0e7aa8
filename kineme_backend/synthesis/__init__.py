"""From a direction, through sampled kinemes, to motion."""
