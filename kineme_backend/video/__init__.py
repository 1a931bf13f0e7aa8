"""From the faces in a video to head motion, and from pictures to a video."""
