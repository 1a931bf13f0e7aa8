import json
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated
from zipfile import ZipFile

import numpy as np
import pytest

from kineme_backend import KinemeError, Model, load_model
from kineme_backend.core.arrays import Array
from kineme_backend.storage import migrations
from kineme_backend.storage.keys import Key, stored
from kineme_backend.storage.plain import from_plain, to_plain


def test_a_class_and_its_fields_can_be_renamed():
    @stored("Pose")
    @dataclass
    class Before:
        turn: Annotated[Array, Key("angles", "3")]
        who: Annotated[str, Key("speaker")]

    @stored("Pose")
    @dataclass
    class After:
        speaker: Annotated[str, Key("speaker")]
        degrees: Annotated[Array, Key("angles", "3")]

    plain = to_plain(Before(np.arange(3), "a"))
    assert set(plain) == {"$kind", "angles", "speaker"} and plain["$kind"] == "Pose"
    after = from_plain(After, plain, "pose")
    assert (after.speaker, after.degrees.tolist()) == ("a", [0, 1, 2])


def test_a_file_passes_through_the_migrations_after_its_own_format(tmp_path, monkeypatch):
    def appending(word):
        return lambda content: content | {"credit": f"{content['credit']} {word}"}

    steps = [appending("two"), appending("three")]
    for count in range(3):
        monkeypatch.setattr(migrations, "MIGRATIONS", steps[:count])
        Model("saved").save(tmp_path / f"{count + 1}.kineme")
    credits = [load_model(tmp_path / f"{version}.kineme").credit for version in (1, 2, 3)]
    assert credits == ["saved two three", "saved three", "saved"]
    with ZipFile(tmp_path / "3.kineme") as archive:
        assert json.loads(archive.read("model.json"))["format_version"] == 3


def test_a_newer_format_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(migrations, "MIGRATIONS", [*migrations.MIGRATIONS, dict])
        Model().save(tmp_path / "new.kineme")
    with pytest.raises(KinemeError, match="made by a newer Kineme"):
        load_model(tmp_path / "new.kineme")


def test_a_codebook_of_format_1_stays_blind_to_repeated_movement(tmp_path):
    old = load_model(Path(__file__).parents[1] / "fixtures" / "0.1" / "default.kineme")
    old.save(tmp_path / "again.kineme")
    for codebook in old.codebook, load_model(tmp_path / "again.kineme").codebook:
        assert (codebook.settings.recipe, codebook.settings.repetition_weights) == ("movement", (0, 0, 0))
