"""Options that several commands share."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from ..batch.pool import Pool
from ..outputs import forcing

Output = Annotated[Path, Option("--output", "-o", help="The file to write; for several results, their folder.")]
Format = Annotated[str | None, Option("--format", help="The suffix of the results that go into a folder.")]
ModelFile = Annotated[Path | None, Option("--model", help="A .kineme file.  [default: the shipped one]")]


def option_group(name: str, build: Callable[..., Any]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command the options that `build` declares, and pass it `build`'s result as the parameter `name`."""
    shared = inspect.signature(build).parameters

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def wrapper(**values: Any) -> None:
            group = build(**{key: values.pop(key) for key in shared})
            command(**values, **{name: group})

        own = [parameter for key, parameter in inspect.signature(command).parameters.items() if key != name]
        parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in [*own, *shared.values()]]
        wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return wrapper

    return decorate


def _pool(
    workers: Annotated[int | None, Option(min=1, help="Processes for several items.  [default: all cores]")] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster instead.")] = None,
) -> Pool:
    return Pool(workers, scheduler)


with_pool = option_group("pool", _pool)


def _force(
    force: Annotated[
        bool, Option("--force", help="Keep no backup of a file in the way, and make edited outputs again.")
    ] = False,
) -> bool:
    return force


def with_force(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def forced(force: bool, **values: Any) -> None:
        with forcing(force):
            command(**values)

    return option_group("force", _force)(forced)
