"""Go through the add-on in a real Blender window, check what only a window shows, and take the manual's pictures."""
