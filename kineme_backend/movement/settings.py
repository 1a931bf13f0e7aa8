"""What can be chosen about annotating head movements."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from ..core.options import Option, Settings


@dataclass(frozen=True)
class AnnotationSettings(Settings):
    model: Annotated[Path | None, Option("Made by train-detector.", automatic="the untrained detector")] = None
    tier: Annotated[str, Option("The name of the tier to write.")] = "head-movements"
    kinematics: Annotated[bool, Option("Add a tier each for velocity, acceleration and jerk.")] = False
    add_to: Annotated[Path | None, Option("An annotation file whose tiers are all kept beside the new ones.")] = None
    video: Annotated[Path | None, Option("The footage that a track was made from, to link and to review.")] = None
    review: Annotated[
        Path | None, Option("A video to write, with the pose, jerk and labels drawn in; for several, their folder.")
    ] = None
    head_size: Annotated[
        float | None, Option("For the SVM on a 2D track.", 1, unit="pixels", automatic="estimated from its speed")
    ] = None
