"""Where the shipped character and models are."""

from importlib.resources import files
from pathlib import Path


def asset_path(name: str) -> Path:
    return Path(str(files("kineme_assets") / name))
