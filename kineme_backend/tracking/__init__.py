"""Faces in a video to `HeadMotion`."""
