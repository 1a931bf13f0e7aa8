"""Controls that both a character's panel and an operator have, each declared once."""

from collections.abc import Iterable
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, IntProperty, StringProperty

from kineme_backend.retarget.settings import LAST_FRAME, LayerSettings
from kineme_backend.synthesis.direction import DEFAULT_INTENSITY, GESTURES, MAX_INTENSITY, Direction

from . import menus

STATIC: set[str] = set()
"""Options of a property that cannot be keyed: ours are read once, when motion is made."""


def frame(name: str, description: str, default: int = 1) -> Any:
    return IntProperty(
        name=name, description=description, default=default, min=-LAST_FRAME, max=LAST_FRAME, options=STATIC
    )


def number(name: str, description: str, default: float, low: float, high: float, subtype: str = "FACTOR") -> Any:
    limits = {"min": low, "max": high}
    return FloatProperty(name=name, description=description, default=default, subtype=subtype, options=STATIC, **limits)


def switch(name: str, description: str, default: bool = False) -> Any:
    return BoolProperty(name=name, description=description, default=default, options=STATIC)


def choice(name: str, description: str, *items: tuple[str, str, str]) -> Any:
    return EnumProperty(name=name, description=description, items=items, options=STATIC)


def path(name: str, description: str, subtype: str = "FILE_PATH") -> Any:
    relative = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else STATIC
    return StringProperty(name=name, description=description, subtype=subtype, options=relative)


def names(controls: type) -> Iterable[str]:
    """The properties of one of the classes below that hold a value, which its menus do not."""
    return [name for name in controls.__annotations__ if not name.endswith("_menu")]


class Feeling:
    emotion: StringProperty(
        name="Emotion", description="A name, a synonym, or a blend such as joy:2+surprise:1", default="neutral"
    )
    emotion_menu: menus.menu_for("emotion", menus.emotions, "Emotion", "What the head motion expresses")
    intensity: number(
        "Intensity", "0 is neutral, 1 is as recorded, and more exaggerates", DEFAULT_INTENSITY, 0, MAX_INTENSITY
    )


class Directing:
    blend_with: StringProperty(name="Blend With", description="A second emotion to mix in")
    blend_menu: menus.menu_for("blend_with", menus.emotions_or_none, "Blend With", "A second emotion to mix in")
    blend: number("Blend", "The second emotion's share", 0.5, 0, 1)
    seed: IntProperty(name="Seed", description="Each seed gives another take", min=0, options=STATIC)
    timeline: choice(
        "Changes",
        "Where changes of emotion come from. The main emotion plays wherever they give none",
        ("NONE", "None", "One emotion throughout"),
        ("LIST", "List", "The list in the Generate panel"),
        ("MARKERS", "Markers", "Markers named like joy, joy+fear or sad@2.5, each until the next"),
        ("FILE", "File", "A span file: start, end, label, in seconds from the start of the motion"),
    )
    timeline_file: path("File", "A span CSV with the columns start, end and label")
    transition: number("Transition", "Seconds that a change of emotion takes", Direction.transition_s, 0, 10, "NONE")
    amount: FloatVectorProperty(
        name="Amount", description="Scales pitch, yaw and roll", default=Direction.amount, min=0, max=3, options=STATIC
    )
    tempo: number("Tempo", "2 plays the same movements twice as fast", Direction.tempo, 0.25, 4)
    stillness: number("Stillness", "The share of the time for which the head is held", Direction.stillness, 0, 1)
    loop: switch("Loop", "Make the last frame lead smoothly into the first")
    dialogue: choice(
        "Sound",
        "Speech for the head to follow",
        ("NONE", "None", "No dialogue"),
        ("SCENE", "Scene", "The sound strips in the scene's Video Sequencer, as placed and trimmed"),
        ("FILE", "File", "A sound file that begins with the motion"),
    )
    sound_strip: StringProperty(name="Strip", description="This character's strip. If empty, all that are not muted")
    audio: path("File", "A sound file that begins with the motion")
    listening: switch("Listening", "Hear the dialogue rather than speak it: quieter, with nods at the ends of phrases")
    marker_gestures: switch("From Markers", "Also make a gesture at each marker named like nod, shake x3 or turn left")


class Keying:
    neck_share: number("Neck Share", "How much of the rotation the neck takes", LayerSettings.neck_share, 0, 1)
    tolerance: number(
        "Simplify",
        "Keep few, editable Bezier keys that stay within this many degrees. 0 keys every frame",
        LayerSettings.tolerance_deg,
        0,
        5,
    )
    eyes: switch("Eyes Hold Gaze", "Turn the eye bones against the head, so that the gaze stays put")
    look_at: StringProperty(name="Look At", description="An object that the head turns toward")
    look_amount: number("Influence", "How far the head turns toward the target", LayerSettings.look_amount, 0, 1)


class Stretch:
    frame_start: frame("Start", "The first frame")
    frame_end: frame("End", "The last frame", 250)


class Gesturing:
    kind: choice("Gesture", "What the head does", *((kind, kind.replace("-", " ").title(), "") for kind in GESTURES))
    frame: frame("Frame", "Where the gesture begins")
    size: number("Size", "1 is clear but everyday", 1, 0, 4)
    repeats: IntProperty(name="Repeats", description="How many times", default=1, min=1, max=100, options=STATIC)


class Picking:
    kineme: StringProperty(name="Kineme", description="The kineme's name in the model")
    kineme_menu: menus.menu_for("kineme", menus.kinemes, "Kineme", "One of the model's units of head motion")


class Sampling:
    source: choice(
        "Motion",
        "Which of the character's head motion to take",
        ("ALL", "As Seen", "All the animation together, as it plays"),
        ("OWN", "Own Animation", "The rig's own action and strips, without the Kineme layer"),
        ("LAYER", "Kineme Layer", "Only the imported or generated take, at its own rate"),
    )


class Training:
    corpus: path(
        "Takes", "A manifest CSV with path, emotion and speaker, or a folder with a subfolder for each emotion"
    )
    emotions: StringProperty(name="Emotions", description="Learn only these, separated by commas. If empty, all")
