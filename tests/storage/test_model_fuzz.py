"""A model from a stranger runs no code, and is either usable or refused by name."""

import copy
import io
import json
import pickle
import random
from contextlib import suppress
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest

from kineme_backend.api.accompanying import with_chest
from kineme_backend.api.analysis import analyze
from kineme_backend.api.generation import generate
from kineme_backend.api.info import describe_model
from kineme_backend.core.errors import KinemeError
from kineme_backend.model import Model, load_model
from kineme_backend.storage import archive
from kineme_backend.synthesis.direction import Direction
from tests.formats.fuzzing import SCALE, damaged
from tests.formats.writers import sway

ODD = [None, True, -1, 0, 10**12, 10**400, 1e-300, 1e300, float("nan"), "", "x", [], [[]], {}, {"$kind": []}]
ODD += [np.zeros(0), np.zeros(()), np.zeros((2, 2)), np.array(["a"])]


def npy(array):
    data = io.BytesIO()
    np.save(data, array)
    return data.getvalue()


def zipped(path, document=None, array=None):
    whole = {"format_version": 1, "credit": "", "parts": {"a": {"$array": "0.npy"}}}
    with ZipFile(path, "w", ZIP_DEFLATED) as file:
        file.writestr("model.json", document or json.dumps(whole))
        file.writestr("0.npy", array or npy(np.arange(4.0)))
    return path


def places(node):
    """Each value of a tree of dicts and lists, as its holder and key."""
    for key in node if isinstance(node, dict) else range(min(len(node), 2)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


def test_damaged_bytes(tmp_path):
    for number, data in enumerate(damaged(zipped(tmp_path / "a").read_bytes(), 300)):
        (path := tmp_path / f"{number}.kineme").write_bytes(data)
        with suppress(KinemeError):
            assert load_model(path).parts["a"].tolist() == [0, 1, 2, 3]
        path.unlink()


def test_damaged_entries(tmp_path):
    with ZipFile(zipped(tmp_path / "a")) as file:
        document, array = file.read("model.json"), file.read("0.npy")
    for one, other in zip(damaged(document, 150), damaged(array, 150), strict=True):
        for entries in (one, array), (document, other):
            with suppress(KinemeError):
                assert "format_version" in archive.read_archive(zipped(tmp_path / "b", *entries))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("part", ["codebook", "hmms", "recogniser", "performer", "chest"])
def test_malformed_parts(part):
    whole = load_model().parts
    assert getattr(load_model(), part)
    for seed in range(40 * SCALE):
        chance, parts = random.Random(seed), whole | {part: copy.deepcopy(whole[part])}
        holder, key = chance.choice(list(places(parts[part])))
        value, odd = holder[key], ODD
        if isinstance(value, np.ndarray) and value.dtype != bool and value.ndim and chance.random() < 0.7:
            odd = [value * 0, -value, value[:0], value[1:], value + 1000, value * 0.5]
        holder[key] = chance.choice(odd)
        with suppress(KinemeError):
            describe_model(model := Model("", parts))
            if part == "performer":
                assert np.isfinite(generate(Direction(seconds=2), model).motion.angles).all(), key
            elif part == "chest":
                assert np.isfinite(with_chest(sway(), 0, model).chest).all(), key
            else:
                assert np.isfinite(list(analyze(sway(), model).probabilities.values())).all(), key


def test_cut_short(tmp_path):
    data = zipped(tmp_path / "a").read_bytes()
    for length in range(0, len(data), 7):
        (path := tmp_path / f"{length}.kineme").write_bytes(data[:length])
        with pytest.raises(KinemeError, match=f"{length}.kineme.*cut short"):
            load_model(path)


def test_a_pickle_is_never_run(tmp_path):
    class Touch:
        def __reduce__(self):
            return Path.touch, (tmp_path / "touched",)

    (tmp_path / "a.kineme").write_bytes(pickle.dumps(Touch()))
    for path in tmp_path / "a.kineme", zipped(tmp_path / "b.kineme", array=npy(np.array([Touch()]))):
        with pytest.raises(KinemeError, match=path.name):
            load_model(path)
    assert not (tmp_path / "touched").exists()


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ({"document": '{"format_version": 999}'}, "newer Kineme"),
        ({"document": "[" * 100_000}, "damaged"),
        ({"array": npy(np.zeros(4)).replace(b"(4,), }" + b" " * 12, b"(4000000000000,), }")}, "damaged"),
        ({"array": npy(np.zeros(1 << 18))}, "limit"),
    ],
)
def test_limits(tmp_path, monkeypatch, entries, message):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 1 << 20)
    with pytest.raises(KinemeError, match=f"a.kineme.*{message}"):
        load_model(zipped(tmp_path / "a.kineme", **entries))
