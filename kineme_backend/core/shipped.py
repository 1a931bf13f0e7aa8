"""Where the shipped characters and models are."""

from importlib.resources import files
from pathlib import Path

CHARACTER_FILES = {"woman": "character.blend", "man": "character_man.blend"}
"""By the names that users give them. The first is the default."""


def asset_path(name: str) -> Path:
    return Path(str(files("kineme_assets") / name))
