"""The one error that Kineme raises for anything that a user can put right."""

from collections.abc import Iterator
from contextlib import contextmanager


class KinemeError(Exception):
    """Its message is one line that names the file, the place and the fix."""


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Put the file or the place, if there is one, at the start of a refusal."""
    try:
        yield
    except KinemeError as error:
        raise KinemeError(f"{place}: {error}" if place else str(error)) from None
