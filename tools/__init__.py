"""Scripts that build the assets, the extension and the pictures in the docs."""
