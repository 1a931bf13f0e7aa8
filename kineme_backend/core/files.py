"""Reading inputs with clear errors."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import KinemeError

PathLike = str | os.PathLike[str]


@contextmanager
def reading(path: PathLike) -> Iterator[Path]:
    """Turn the system's errors while reading `path` into ours."""
    try:
        yield Path(path)
    except FileNotFoundError:
        raise KinemeError(f"{path}: no such file") from None
    except OSError as error:
        raise KinemeError(f"{path}: cannot be read: {error.strerror or error}") from error
