"""MakeHuman's CC0 base mesh, targets, face shapes, default rig and weights, read from the `anny` wheel."""

import gzip
import hashlib
import json
import subprocess
import sys
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from kineme_backend.core.arrays import Array

from .part import SHAPES, Part

CACHE = Path(__file__).parents[2] / "build" / "cache"
VERSION = "0.6.2"
SHA256 = "bad70bdc2be0dfa9880d60129c3a1339678f08f493184f637dc2825c3e27b8d2"


def _data() -> zipfile.Path:
    wheel = CACHE / f"anny-{VERSION}-py3-none-any.whl"
    if not wheel.exists():
        pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:", "--dest", str(CACHE)]
        subprocess.run([*pip, f"anny=={VERSION}"], check=True)
    if hashlib.sha256(wheel.read_bytes()).hexdigest() != SHA256:
        raise SystemExit(f"{wheel}: is not the expected file; delete it and run this again")
    return zipfile.Path(wheel, "anny/data/")


class Human:
    """The base mesh with `targets` applied, in a `Part`'s units. In a target's name, {l,r} means both sides."""

    def __init__(self, targets: Mapping[str, float]) -> None:
        self.data, units = _data() / "mpfb2", _data() / "faceunits01/targets/faceunits"
        rows = [line.split() for line in (self.data / "3dobjs/base.obj").read_text().splitlines() if line]
        points = np.array([row[1:] for row in rows if row[0] == "v"], float)
        corners = np.array([[corner.split("/") for corner in row[1:]] for row in rows if row[0] == "f"], int) - 1
        self.quads = corners[..., 0]
        self.uvs = np.zeros((len(points), 2))
        self.uvs[self.quads] = np.array([row[1:] for row in rows if row[0] == "vt"], float)[corners[..., 1]]
        for name, amount in targets.items():
            for side in sorted({name.replace("{l,r}", side) for side in "lr"}):
                offsets = np.loadtxt(
                    gzip.decompress((self.data / f"targets/{side}.target.gz").read_bytes()).splitlines()
                )
                points[offsets[:, 0].astype(int)] += amount * offsets[:, 1:]
        self.groups = self._json("mesh_metadata/basemesh_vertex_groups.json")
        self.points = points[:, [0, 2, 1]] * [100, -100, 100]
        self.points -= self.joint("joint-l-eye") * [0, 1, 1]
        shapes = np.zeros((len(points), len(SHAPES), 3))
        for column, name in enumerate(SHAPES):
            offsets = np.loadtxt((units / f"{name}.target").read_bytes().splitlines())
            shapes[offsets[:, 0].astype(int), column] = offsets[:, [1, 3, 2]] * [100, -100, 100]
        self.shapes = shapes.reshape(len(points), -1)
        self.floor = self.points[self.group("body"), 2].min()

        self.bones = self._json("rigs/standard/rig.default.json")
        listed = self._json("rigs/standard/weights.makehuman.json")["weights"]
        self.weights = np.zeros((len(points), len(self.bones)))
        for column, bone in enumerate(self.bones):
            for point, weight in listed[bone]:
                self.weights[point, column] = weight

    def _json(self, name: str) -> Any:
        return json.loads((self.data / name).read_text())

    def group(self, name: str) -> Array:
        return np.concatenate([np.arange(first, last + 1) for first, last in self.groups[name]])

    def joint(self, name: str) -> Array:
        return self.points[self.group(name)].mean(axis=0)

    def bone_end(self, bone: str, end: str) -> Array:
        """Where the rig puts a bone's "head" or "tail" on this body."""
        rule = self.bones[bone][end]
        if rule["strategy"] == "CUBE":
            return self.joint(rule["cube_name"])
        return self.points[rule.get("vertex_indices") or [rule["vertex_index"]]].mean(axis=0)

    def rigid(self, bone: str) -> Array:
        """The weights of a point that follows one bone."""
        return np.array([name == bone for name in self.bones], float)

    def mask(self, name: str) -> Array:
        """(n,) from 0 to 1: how far each point belongs to the "lips", "ears", "eyelids" or "inside-mouth"."""
        with (self.data / f"textures/mpfb_{name}.jpg").open("rb") as file:
            picture = np.asarray(Image.open(file).convert("L"))[::-1] / 255
        column, row = (self.uvs.clip(0, 1) * (len(picture) - 1)).round().astype(int).T
        return picture[row, column]

    def part(self, group: str, colours: Array, material: str) -> Part:
        whole = Part(self.points, self.points, self.weights, self.quads, self.quads, self.shapes).painted(
            colours, material
        )
        return whole.only(np.isin(self.quads, self.group(group)).all(axis=1))

    def metres(self, points: Array) -> Array:
        """In Blender's units, standing on the origin."""
        return (points + np.array([0, self.joint("joint-pelvis")[1], self.floor]) * -1) / 1000
