"""The model file: the fitted parts that a training produced, and the credit for its data."""

from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .core.errors import KinemeError
from .core.files import PathLike, reading
from .core.shipped import asset_path
from .outputs.writing import forcing
from .storage.archive import read_archive, write_archive
from .storage.plain import from_plain, to_plain

if TYPE_CHECKING:
    from .detectors.detector import Detector
    from .emotion.recogniser import Recogniser
    from .emotion.regressor import Regressor
    from .kinemes.codebook import Codebook
    from .kinemes.hmm import EmotionHmms
    from .synthesis.chest import Chest
    from .synthesis.generator.parameters import Generator

DEFAULT_MODEL = "default.kineme"


@dataclass(frozen=True, eq=False)
class Model:
    """Each part is unpacked and checked when first used, so a command imports only what it needs."""

    credit: str = ""
    parts: dict[str, Any] = field(default_factory=dict, repr=False)
    name: str = "the model"

    def with_parts(self, **parts: Any) -> "Model":
        """A copy with these fitted parts added or replaced."""
        return replace(self, parts=self.parts | to_plain(parts))

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """`force` keeps no backup of another file at `path`."""
        with forcing(force):
            write_archive({"credit": self.credit, "parts": self.parts}, path)

    @cached_property
    def codebook(self) -> "Codebook":
        from .kinemes.codebook import Codebook

        return self._part("codebook", Codebook, "kineme train")

    @cached_property
    def hmms(self) -> "EmotionHmms":
        """One for each emotion. In a model that can generate, they also emit a style and a posture."""
        from .kinemes.hmm import EmotionHmms
        from .synthesis.hmm import MotionHmms

        return self._part("hmms", MotionHmms | EmotionHmms, "kineme train")

    @cached_property
    def performer(self) -> "Generator":
        """The generator, which performs what the HMMs emit."""
        from .synthesis.generator.parameters import Generator

        return self._part("performer", Generator, "kineme train")

    @cached_property
    def chest(self) -> "Chest":
        """How the chest moves with the head."""
        from .synthesis.chest import Chest

        return self._part("chest", Chest, "kineme train")

    @cached_property
    def recogniser(self) -> "Recogniser":
        from .emotion.recogniser import Recogniser

        return self._part("recogniser", Recogniser, "kineme train")

    @cached_property
    def regressor(self) -> "Regressor":
        from .emotion.regressor import Regressor

        return self._part("regressor", Regressor, "kineme train --task SCORE")

    @cached_property
    def detector(self) -> "Detector":
        from .detectors.detector import Detector

        return self._part("detector", Detector, "kineme train-detector")

    def _part(self, name: str, hint: Any, command: str) -> Any:
        if name not in self.parts:
            raise KinemeError(f"{self.name}: has no {name}; use a model made by `{command}`")
        try:
            return from_plain(hint, self.parts[name], name)
        except ValueError as error:
            raise KinemeError(f"{self.name}: the model is malformed: {error}; get or train it again") from error


def model_path(path: PathLike | None) -> Path:
    return asset_path(DEFAULT_MODEL) if path is None else Path(path)


def load_model(path: Model | PathLike | None = None) -> Model:
    """Read a model, by default the shipped one. It runs no code, and is read again only if the file has changed."""
    if isinstance(path, Model):
        return path
    with reading(model_path(path)) as file:
        status = file.stat()
    return _load(file, (status.st_ino, status.st_mtime_ns, status.st_size))


@lru_cache(maxsize=4)
def _load(path: Path, _version: tuple[int, int, int]) -> Model:
    content = read_archive(path)
    credit, parts = content.get("credit"), content.get("parts")
    if not isinstance(credit, str) or not isinstance(parts, dict):
        raise KinemeError(f"{path}: the model is malformed: it lacks its credit or parts; get or train it again")
    return Model(credit, parts, str(path))
