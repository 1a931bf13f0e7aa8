"""The user's models and styles, and the one that a scene uses."""

from pathlib import Path
from typing import TYPE_CHECKING

import bpy

from kineme_backend.core.errors import KinemeError

from .preferences import preference

if TYPE_CHECKING:
    from kineme_backend.model import Model

SUFFIX = ".kineme"
FORBIDDEN = '<>:"/\\|?*'


def models_folder() -> Path:
    # Blender deletes an extension's own user folder on uninstalling it, and a trained model is somebody's work.
    return Path(bpy.path.abspath(preference("models_folder")) or bpy.utils.user_resource("DATAFILES", path="kineme"))


def saved_models() -> list[Path]:
    return sorted(models_folder().glob(f"*{SUFFIX}"))


def new_model_path(name: str) -> Path:
    """Where to save a model. A name that is taken gets a number, so that no earlier model is lost."""
    name = name.strip()
    if not name.strip(".") or len(name.encode()) > 200 or not name.isprintable() or set(name) & set(FORBIDDEN):
        raise KinemeError(f"{name!r} cannot name a model: give a short name without any of {FORBIDDEN}")
    path, number = models_folder() / f"{name}{SUFFIX}", 0
    while path.exists():
        number += 1
        path = path.with_name(f"{name}.{number:03}{SUFFIX}")
    return path


def model_file(scene: bpy.types.Scene) -> Path | None:
    """The scene's model, or None for the shipped one. A file from another computer is looked for by its name."""
    if not scene.kineme.model:
        return None
    path = Path(bpy.path.abspath(scene.kineme.model))
    namesake = models_folder() / bpy.path.basename(scene.kineme.model.replace("\\", "/"))
    return namesake if not path.exists() and namesake.exists() else path


def scene_model(scene: bpy.types.Scene) -> "Model":
    from kineme_backend.model import load_model

    return load_model(model_file(scene))


def model_identity(scene: bpy.types.Scene) -> str:
    """The name of the scene's model, and the start of its file's SHA-256."""
    from hashlib import sha256

    from kineme_backend.model import model_path

    file = model_file(scene)
    return f"{file.name if file else 'shipped'} {sha256(model_path(file).read_bytes()).hexdigest()[:12]}"


def find_kineme(model: "Model", name: str) -> int:
    """A kineme's number in the model. No name means the first, which is where the browser starts."""
    known = model.codebook.names
    if name and name not in known:
        raise KinemeError(f"the model has no kineme {name!r}: choose from {'; '.join(known)}")
    return known.index(name) if name else 0
