"""Gaze and blinks. All of it is authored from published figures, because we have no recordings of eyes.

The gaze is a series of fixations against the hips (`fixations`), and the eyes are whatever it takes to look there from
the moving head (`geometry`). `attention` chooses the fixations of a generated take, `revision` changes them under a
note, and `blinks` adds the lids.
"""
