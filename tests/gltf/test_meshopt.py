"""Compressed buffer views. The streams are what meshoptimizer's own encoder made of the values in each test."""

from base64 import b64decode

import numpy as np
import pytest

from kineme_backend.api.applying import apply
from kineme_backend.formats import read_motion
from kineme_backend.gltf.meshopt import decode
from tests.gltf.figures import File, assert_only_gained_a_clip, figure, swaying

VERSION_0 = (
    "oBFEEEEAA8AALzAAAIAAgAAAAAAAgACAAAAAAACAAIAAAAABAAAAAAPAAAYFAAAAAAAAAAAAAAAABwAAAAC/P0DAvz9AwL8/QMC/P0D/wAAAwL8/"
    "QMAHAAAAAAgcEQISGQcMHA8CFhkFDP/AAAAfMAQpCQAAAAAfAAAAAAYSHio2Qk5aZnJ+ipairrrG0t7q9v3x5dnNwbWpnZH//8AAhXltYVVJPTFa"
    "FQAAAAAACAiCIiKKiqLAACEAAAAAAAAAAAQAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=="
)
VERSION_1 = (
    "oaCKoBFEEEGAAS8wAAECAQACAAECAQACAAECAQACAQAAAIABBgUFAAAA/v8lsdkdzakhVfXBCa29OdEfAIXFEfktFQAAAP7/BhIeKjZCTlpmcn6K"
    "lqKu//+6xtLe6vYCDhomMj5KVmJu/wF6hpKeqrbCzqUoAAAAAAVVVVVVwAAjqKqqBAABAgAAAAAAAAAAAAAAAAAAAAAAAAAAAAAyAQ=="
)
ROTATIONS = (
    "oAAADwCBp9X0uHYqJX/dvlAdl5geT73egCYpdbfz1qiCZEwACg/v7+7uzsypEBAQu9vd3f39//APDw8PDwAAAQAAAAwDAAAAAAAAAAAAAAAAAAAA"
    "AAAAAAAAAAAAAAAAbx8AAP9/"
)
TIMES = (
    "oV8ARAAiIe3v7cyKiIiIioiIRERGREREREREREZEREREAEQAIiHv7e/OiIiIioiIikRERERERERGRERERERERgsARAAiIRASEDEICAgKCAg1RERE"
    "RkRERPA5ATiAgALAAEACAAAAAAAAAAAAAAAAAAAAAAAAAAAAAIYA"
)


@pytest.mark.parametrize("stream", [VERSION_0, VERSION_1], ids=["0", "1"])
def test_two_blocks_with_each_kind_of_delta(stream):
    row = np.arange(300)
    wanted = np.c_[row // 40 + 1000 * (row == 7), (row < 20) * (row**2 * 37 % 256) << 13, (row < 40) * row**2 * 3]
    settings = {"count": 300, "byteStride": 12, "mode": "ATTRIBUTES"}
    assert decode(b64decode(stream), settings) == wanted.astype("<u4").tobytes()


def test_a_compressed_clip_is_read_and_carried_on(tmp_path):
    file, yaw = figure(skinned=False), 20 + 5 * np.arange(31)
    file.json["nodes"] = [{"name": "Chest", "children": [1]}, {"name": "Head", "translation": [0, 1, 0]}]
    file.key("Take", "Head", "rotation", np.arange(31) / 30, np.zeros((31, 4)), kind="i2", normalized=True)
    file.json["buffers"] = [{}, {"byteLength": 400, "extensions": {"KHR_meshopt_compression": {"fallback": True}}}]
    for index, stream, stride, kind in (0, TIMES, 4, "EXPONENTIAL"), (1, ROTATIONS, 8, "QUATERNION"):
        packed = file.json["bufferViews"].pop(file.add_view(b64decode(stream)))
        packed |= {"count": 31, "byteStride": stride, "mode": "ATTRIBUTES", "filter": kind}
        file.json["bufferViews"][index].update(buffer=1, extensions={"KHR_meshopt_compression": packed})
    take = read_motion(rig := file.save(tmp_path / "rig.glb"))
    assert take.times == pytest.approx(np.arange(31) / 30)
    assert take.angles == pytest.approx(np.outer(yaw, (0, 1, 0)), abs=0.01)
    still = swaying(2)
    still.angles[:] = 0
    apply(still, tmp_path / "out.glb", rig=rig)
    assert_only_gained_a_clip(file, after := File.load(tmp_path / "out.glb"))
    assert after.json["buffers"][1] == file.json["buffers"][1]
    assert read_motion(tmp_path / "out.glb").angles[:, 1] == pytest.approx(np.r_[yaw, yaw[1:]], abs=0.01)
