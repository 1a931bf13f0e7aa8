"""Tables as people save them, to motion and spans and back."""
