"""Labels in the viewport."""
