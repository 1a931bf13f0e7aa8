"""Writing files whole, without losing what someone else has put in their place."""
