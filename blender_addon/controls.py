"""Controls that both a panel and an operator have, each declared once."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, IntProperty, StringProperty

from kineme_backend.retarget.settings import LAST_FRAME, LayerSettings
from kineme_backend.synthesis.direction import DEFAULT_INTENSITY, GESTURES, MAX_INTENSITY, Direction

OVERRIDABLE = {"LIBRARY_OVERRIDABLE"}
"""A production's rig is often a library override, on which any other property is locked and is not saved."""


def control(kind: Any, name: str, description: str, **details: Any) -> Any:
    """A property that cannot be keyed: ours are read once, when motion is made."""
    return kind(name=name, description=description, **{"options": set(), "override": OVERRIDABLE} | details)


def frame(name: str, description: str, default: int = 1) -> Any:
    return control(IntProperty, name, description, default=default, min=-LAST_FRAME, max=LAST_FRAME)


def number(name: str, description: str, default: float, low: float, high: float, subtype: str = "FACTOR") -> Any:
    return control(FloatProperty, name, description, default=default, min=low, max=high, subtype=subtype)


def switch(name: str, description: str, default: bool = False) -> Any:
    return control(BoolProperty, name, description, default=default)


def text(name: str, description: str, default: str = "") -> Any:
    return control(StringProperty, name, description, default=default)


def choice(name: str, description: str, *items: tuple[str, str, str]) -> Any:
    return control(EnumProperty, name, description, items=items)


def path(name: str, description: str) -> Any:
    relative = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()
    return control(StringProperty, name, description, subtype="FILE_PATH", options=relative)


def names(*groups: type) -> list[str]:
    """The properties of some of the classes below."""
    return [name for group in groups for name in group.__annotations__]


class Feeling:
    emotion: text("Emotion", "A name, a synonym, or a blend such as joy:2+surprise:1", "neutral")
    intensity: number(
        "Intensity", "0 is neutral, 1 is as recorded, and more exaggerates", DEFAULT_INTENSITY, 0, MAX_INTENSITY
    )


class Directing:
    blend_with: text("Blend With", "A second emotion to mix in")
    blend: number("Blend", "The second emotion's share", 0.5, 0, 1)
    seed: control(IntProperty, "Seed", "Each seed gives another take", min=0)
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
    amount: control(FloatVectorProperty, "Amount", "Scales pitch, yaw and roll", default=Direction.amount, min=0, max=3)
    tempo: number("Tempo", "2 plays the same movements twice as fast", Direction.tempo, 0.25, 4)
    stillness: number("Stillness", "The share of the time for which the head is held", Direction.stillness, 0, 1)
    loop: switch("Loop", "Make the last frame lead smoothly into the first")
    table: path("Own Table", "A CSV of posture and energy for each emotion, whose rows replace the shipped ones")
    dialogue: choice(
        "Sound",
        "Speech for the head to follow",
        ("NONE", "None", "No dialogue"),
        ("SCENE", "Scene", "The sound strips in the scene's Video Sequencer, as placed and trimmed"),
        ("FILE", "File", "A sound file that begins with the motion"),
    )
    sound_strip: text("Strip", "This character's strip. If empty, all that are not muted")
    audio: path("File", "A sound file that begins with the motion")
    listening: switch("Listening", "Hear the dialogue rather than speak it: quieter, with nods at the ends of phrases")
    marker_gestures: switch("From Markers", "Also make a gesture at each marker named like nod, shake x3 or turn left")


class Keying:
    neck_share: number("Neck Share", "How much of the rotation the neck takes", LayerSettings.neck_share, 0, 1)
    tolerance: number(
        "Simplify", "Keep few, editable Bezier keys that stay within this many degrees. 0 keys every frame", 0, 0, 5
    )
    eyes: switch("Eyes Hold Gaze", "Turn the eye bones against the head, so that the gaze stays put")
    look_at: text("Look At", "An object that the head turns toward")
    look_amount: number("Influence", "How far the head turns toward the target", LayerSettings.look_amount, 0, 1)


class Stretch:
    frame_start: frame("Start", "The first frame")
    frame_end: frame("End", "The last frame", 250)


class Gesturing:
    kind: choice("Gesture", "What the head does", *((kind, kind.replace("-", " ").title(), "") for kind in GESTURES))
    frame: frame("Frame", "Where the gesture begins")
    size: number("Size", "1 is clear but everyday", 1, 0, 4)
    repeats: control(IntProperty, "Repeats", "How many times", default=1, min=1, max=100)


class Picking:
    kineme: text("Kineme", "The kineme's name in the model")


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
    emotions: text("Emotions", "Learn only these, separated by commas. If empty, all")


class Styling:
    take_file: path("Or a File", "A motion file to learn the style from, instead of the character's motion")
