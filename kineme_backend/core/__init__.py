"""What every other package builds on: errors, arrays, options, rotations and filters."""
