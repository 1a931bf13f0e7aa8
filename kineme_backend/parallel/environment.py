"""The environment in which a child Python finds the same packages as this one."""

import os
import site
import sys
from pathlib import Path


def child_environment() -> dict[str, str]:
    """This process's variables, with those that steer Python set by what this Python really uses.

    Blender ignores the user's `PYTHONHOME` and `PYTHONPATH`, which may belong to another program, and adds an
    extension's wheels to its own path only. The Python that it starts would do neither.
    """
    ignored = sys.flags.ignore_environment
    environment = {name: value for name, value in os.environ.items() if not (ignored and name.startswith("PYTHON"))}
    home = environment.pop("PYTHONHOME", "")
    if home and Path(home.split(os.pathsep)[0]).absolute() == Path(sys.base_prefix):
        environment["PYTHONHOME"] = home
    if not site.ENABLE_USER_SITE:
        environment["PYTHONNOUSERSITE"] = "1"
    folders = [Path(folder).absolute() for folder in sys.path]
    paths = [str(folder) for folder in folders if not _holds_blenders_modules(folder)]
    return environment | {"PYTHONPATH": os.pathsep.join(paths)}


def _holds_blenders_modules(folder: Path) -> bool:
    """The half of bpy that is there works only once Blender has started, and would hide the half that starts it."""
    return folder.name == "modules" and (folder / "bpy" / "__init__.py").is_file()
