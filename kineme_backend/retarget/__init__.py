"""Which bones form the neck, and how a head rotation is shared among them."""
