"""glTF characters built in code, and a player for them that shares no code with Kineme's."""

import base64
import json
import struct
from urllib.parse import unquote

import numpy as np
from scipy.interpolate import CubicHermiteSpline
from scipy.spatial.transform import Rotation, Slerp

from kineme_backend.motion import HeadMotion
from tests.rotations import to_rotation

BONES = {
    "Hips": (None, (0, 1, 0)),
    "Spine2": ("Hips", (0, 1.25, 0)),
    "Neck": ("Spine2", (0, 1.5, 0)),
    "Head": ("Neck", (0, 1.6, 0.02)),
    **{
        f"{side}{name}": (parent.format(side), (sign * x, y, z))
        for side, sign in (("Left", 1), ("Right", -1))
        for name, parent, (x, y, z) in (
            ("Eye", "Head", (0.03, 1.7, 0.1)),
            ("Arm", "Spine2", (0.2, 1.45, 0)),
            ("Hand", "{}Arm", (0.7, 1.45, 0)),
            ("Leg", "Hips", (0.1, 0.95, 0)),
            ("Foot", "{}Leg", (0.1, 0.1, 0)),
            ("Toe", "{}Foot", (0.1, 0, 0.15)),
        )
    },
}
TYPES = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "f4": 5126}
SHAPES = {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
PNG = base64.b64decode("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==")


def swaying(seconds=1.0, rate_hz=30):
    times = np.arange(round(seconds * rate_hz) + 1) / rate_hz
    return HeadMotion(times, [15, 25, 10] * np.sin(times[:, None] * [5, 3.1, 7] + [0.5, 1, 2]))


def degrees_off(found, wanted):
    found, wanted = (to_rotation(own.angles) if isinstance(own, HeadMotion) else own for own in (found, wanted))
    return np.degrees((found.inv() * wanted).magnitude()).max()


def local_matrix(node):
    if "matrix" in node:
        return np.reshape(node["matrix"], (4, 4)).T
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_quat(node.get("rotation", (0, 0, 0, 1))).as_matrix() * node.get("scale", 1)
    matrix[:3, 3] = node.get("translation", 0)
    return matrix


class File:
    def __init__(self, document=None, buffers=None):
        self.json = document or {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": []}], "nodes": []}
        self.buffers = buffers or [b""]

    @classmethod
    def load(cls, path):
        content, binary = path.read_bytes(), b""
        if content[:4] == b"glTF":
            length, size = struct.unpack_from("<II", content, 8)
            assert length == len(content) and size % 4 == 0
            content, binary = content[20 : 20 + size], content[28 + size :]
        document = json.loads(content)
        return cls(document, [fetch(own["uri"], path) if "uri" in own else binary for own in document["buffers"]])

    def save(self, path, uri=None):
        """A .gltf holds its buffer, unless that has a `uri`."""
        binary = self.buffers[0]
        document = self.json | {"buffers": [{"byteLength": len(binary)}, *self.json.get("buffers", [])[1:]]}
        path.parent.mkdir(exist_ok=True)
        if path.suffix == ".gltf":
            if uri:
                (path.parent / unquote(uri)).write_bytes(binary)
            held = "data:application/octet-stream;base64," + base64.b64encode(binary).decode()
            document["buffers"][0]["uri"] = uri or held
            path.write_text(json.dumps(document))
        else:
            text = json.dumps(document).encode()
            text += b" " * (-len(text) % 4)
            header = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(binary), len(text), b"JSON")
            path.write_bytes(header + text + struct.pack("<I4s", len(binary), b"BIN\0") + binary)
        return path

    def add(self, kind, entry):
        self.json.setdefault(kind, []).append(entry)
        return len(self.json[kind]) - 1

    def add_view(self, content):
        view = self.add("bufferViews", {"buffer": 0, "byteOffset": len(self.buffers[0]), "byteLength": len(content)})
        self.buffers[0] += content + bytes(-len(content) % 4)
        return view

    def add_array(self, values, kind="f4", **more):
        values = np.asarray(values, kind).reshape(len(values), -1)
        entry = {"componentType": TYPES[kind], "type": SHAPES[values.shape[1]], "count": len(values)}
        bounds = {"min": values.min(axis=0).tolist(), "max": values.max(axis=0).tolist()}
        return self.add("accessors", {"bufferView": self.add_view(values.tobytes())} | entry | bounds | more)

    def add_root(self, **node):
        self.json["scenes"][0]["nodes"].append(index := self.add("nodes", node))
        return index

    def add_figure(self, name="Rig", prefix="", skinned=True, space=None, seed=0, **armature):
        """Each bone has random axes. `space` (3, 3) leads from the subject's axes to the armature's."""
        space, rng, nodes = np.eye(3) if space is None else space, np.random.default_rng(seed), self.json["nodes"]
        top = self.add_root(name=name, **armature)
        places, matrices = {None: top}, {None: np.eye(4)}
        for bone, (parent, position) in BONES.items():
            turn = Rotation.from_quat(rng.normal(size=4))
            matrices[bone] = local_matrix({"rotation": turn.as_quat(), "translation": space @ position})
            local = np.linalg.inv(matrices[parent]) @ matrices[bone]
            own = {
                "translation": local[:3, 3].tolist(),
                "rotation": Rotation.from_matrix(local[:3, :3]).as_quat().tolist(),
            }
            places[bone] = self.add("nodes", {"name": prefix + bone, **own})
            nodes[places[parent]].setdefault("children", []).append(places[bone])
        if skinned:
            inverses = self.add_array([np.linalg.inv(matrices[bone]).T.ravel() for bone in BONES])
            skin = self.add("skins", {"joints": [places[bone] for bone in BONES], "inverseBindMatrices": inverses})
            corners = np.array([(0, 1.6, 0), (0.1, 1.6, 0), (0, 1.7, 0.1)]) @ space.T
            attributes = {
                "POSITION": self.add_array(corners),
                "JOINTS_0": self.add_array([(3, 0, 0, 0)] * 3, "u1"),
                "WEIGHTS_0": self.add_array([(1, 0, 0, 0)] * 3),
            }
            targets = [{"POSITION": self.add_array(np.eye(3) * size)} for size in (0.01, 0.02)]
            mesh = self.add("meshes", {"primitives": [{"attributes": attributes, "targets": targets}]})
            self.add_root(name=f"{prefix}Face", mesh=mesh, skin=skin)
        return self

    def index(self, name):
        return name if isinstance(name, int) else [node.get("name") for node in self.json["nodes"]].index(name)

    def node(self, name):
        return self.json["nodes"][self.index(name)]

    def clip(self, name):
        return next(own for own in self.json["animations"] if own.get("name") == name)

    def key(self, clip, node, path, times, values, interpolation="LINEAR", **more):
        """With no node, `path` is a pointer."""
        if clip not in [own.get("name") for own in self.json.get("animations", [])]:
            self.add("animations", {"name": clip, "channels": [], "samplers": []})
        target = {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": path}}}
        if node is None:
            self.json["extensionsUsed"] = sorted({*self.json.get("extensionsUsed", []), "KHR_animation_pointer"})
        else:
            target = {"node": self.index(node), "path": path}
        own = self.clip(clip)
        own["channels"].append({"sampler": len(own["samplers"]), "target": target})
        keys = {"input": self.add_array(times), "output": self.add_array(values, **more)}
        own["samplers"].append(keys | {"interpolation": interpolation})
        return self

    def animate(self, clip, bones=("Spine2", "Neck", "Head"), seconds=1.0, rate_hz=30, start=0.0, seed=1):
        """A smooth movement of each bone, which does not end as it began."""
        rng, times = np.random.default_rng(seed), start + np.arange(round(seconds * rate_hz) + 1) / rate_hz
        for bone in bones:
            turns = Rotation.from_rotvec(0.3 * np.sin(np.outer(times, rng.uniform(2, 5, 3)) + rng.uniform(0, 6, 3)))
            self.key(clip, bone, "rotation", times, (Rotation.from_quat(self.node(bone)["rotation"]) * turns).as_quat())
        return self

    def view(self, index):
        view = self.json["bufferViews"][index]
        return self.buffers[view["buffer"]][view.get("byteOffset", 0) :][: view["byteLength"]]

    def array(self, index):
        entry = self.json["accessors"][index]
        kind = next(kind for kind, code in TYPES.items() if code == entry["componentType"])
        width = next(width for width, shape in SHAPES.items() if shape == entry["type"])
        values = np.frombuffer(self.view(entry["bufferView"]), kind, entry["count"] * width, entry.get("byteOffset", 0))
        return values.reshape(-1, width) / (np.iinfo(kind).max if entry.get("normalized") else 1.0)

    def length(self, clip):
        return max(self.array(sampler["input"]).max() for sampler in self.clip(clip)["samplers"])

    def play(self, clip, times):
        """The values of each channel, by its node and path, or by its pointer."""
        played = {}
        for channel in self.clip(clip)["channels"] if clip else ():
            sampler, target = self.clip(clip)["samplers"][channel["sampler"]], channel["target"]
            keys, kind = self.array(sampler["input"])[:, 0].astype(float), sampler.get("interpolation")
            assert (np.diff(keys) > 0).all()
            values = self.array(sampler["output"]).reshape(len(keys), -1).astype(float)
            held = np.clip(times, keys[0], keys[-1])
            if kind == "CUBICSPLINE":
                _, points, slopes = np.hsplit(values, 3)
                found = CubicHermiteSpline(keys, points, slopes)(held)
            elif kind == "STEP" or len(keys) == 1:
                found = values[np.searchsorted(keys, held + 1e-5) - 1]
            elif target["path"] == "rotation":
                found = Slerp(keys, Rotation.from_quat(values))(held).as_quat()
            else:
                found = np.transpose([np.interp(held, keys, column) for column in values.T])
            pointer = target.get("extensions", {}).get("KHR_animation_pointer", {}).get("pointer")
            place = pointer or (target["node"], target["path"])
            assert place not in played
            played[place] = found
        return played

    def world(self, node, clip=None, times=(0.0,)):
        """(n, 4, 4)."""
        played, index, matrices = self.play(clip, times), self.index(node), np.tile(np.eye(4), (len(times), 1, 1))
        while index is not None:
            keyed = {
                path: played[index, path] for path in ("translation", "rotation", "scale") if (index, path) in played
            }
            frames = ({path: values[row] for path, values in keyed.items()} for row in range(len(times)))
            matrices = np.array([local_matrix(self.node(index) | frame) for frame in frames]) @ matrices
            index = next((i for i, own in enumerate(self.json["nodes"]) if index in own.get("children", ())), None)
        return matrices

    def turned(self, clip, times, head="Head", chest="Spine2", rest=None):
        """The head against the chest in the world's axes, from where the file `rest` has them by default."""
        moved = [self.world(bone, clip, times) @ np.linalg.inv((rest or self).world(bone)) for bone in (chest, head)]
        return Rotation.from_matrix((np.linalg.inv(moved[0]) @ moved[1])[:, :3, :3])


def fetch(uri, path):
    return base64.b64decode(uri.split(",")[1]) if uri.startswith("data:") else (path.parent / unquote(uri)).read_bytes()


def figure(**options):
    return File().add_figure(**options)


def as_vrm(version, **options):
    """Its bones' names say nothing, or mislead. Version 0 faces -Z."""
    file = figure(space=np.diag([-1.0, 1, -1]) if version == 0 else None, **options)
    roles = {"Hips": "hips", "Spine2": "chest", "Neck": "neck", "Head": "head"}
    for side in "Left", "Right":
        roles |= {f"{side}Eye": f"{side.lower()}Eye", f"{side}Arm": f"{side.lower()}UpperArm"}
    table = {role: file.index(bone) for bone, role in roles.items()}
    for number, bone in enumerate(BONES):
        file.node(bone)["name"] = "head" if bone == "LeftHand" else f"b{number}"
    if version == 0:
        bones = [{"bone": role, "node": node} for role, node in (table | {"jaw": -1}).items()]
    else:
        bones = {role: {"node": node} for role, node in table.items()}
    name = "VRM" if version == 0 else "VRMC_vrm"
    file.json |= {"extensionsUsed": [name], "extensions": {name: {"humanoid": {"humanBones": bones}, "meta": {"a": 1}}}}
    return file


def assert_only_gained_a_clip(before, after):
    grown = ("accessors", "bufferViews", "buffers", "animations")
    assert {k: v for k, v in after.json.items() if k not in grown} == {
        k: v for k, v in before.json.items() if k not in grown
    }
    assert after.json["animations"][1:] == before.json.get("animations", [])
    for kind in "accessors", "bufferViews":
        assert after.json[kind][: len(before.json.get(kind, []))] == before.json.get(kind, [])
    assert after.buffers[0].startswith(before.buffers[0])
