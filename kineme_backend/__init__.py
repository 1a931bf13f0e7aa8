"""Head motion: read it, find its kinemes, label it and generate more."""
