"""The kinemes of the model that 0.1 shipped, each with the one that is most like it in today's shipped model."""

RENAMED_KINEMES = {
    "still": "still",
    "sweep left": "sweep left",
    "sweep right": "sweep right",
    "look up": "look up",
    "nod down": "nod down",
    "glance left": "glance left",
    "look down": "look down",
    "nod up": "nod up",
    "tilt left and look up": "tilt left",
    "glance right, late": "glance right",
    "look down and right": "look down",
    "sway right": "sway right",
    "tilt right": "tilt right",
    "glance right, early": "glance right",
    "sway left": "sway left",
    "tilt left": "tilt left",
}
