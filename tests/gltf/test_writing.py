"""The files that a .gltf refers to: the output finds or holds them, and holds nothing from outside the rig's folder."""

import socket
import struct

import pytest

from kineme_backend.api.applying import apply
from kineme_backend.core.errors import KinemeError
from kineme_backend.formats import read_motion
from tests.gltf.figures import PNG, File, degrees_off, fetch, figure, swaying


def textured(folder, image="maps/my%20skin.png", buffer="rig%20data.bin"):
    (folder / "maps").mkdir(parents=True)
    (folder / "maps" / "my skin.png").write_bytes(PNG)
    file = figure().animate("Idle", ["Hips"], seconds=0.5)
    file.add("images", {"uri": image})
    return file.save(folder / "rig.gltf", buffer)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("output", ["rig/out.gltf", "rig/out.glb", "shots/out.gltf", "shots/out.glb"])
def test_the_output_finds_or_holds_everything_and_no_other_file_changes(tmp_path, output):
    rig, output = textured(tmp_path / "rig"), tmp_path / output
    before = contents(tmp_path)
    apply(swaying(), output, rig=rig)
    assert contents(tmp_path) == before | {output: output.read_bytes()}
    if output != tmp_path / "rig" / "out.gltf":
        (tmp_path / "alone").mkdir()
        output = output.rename(tmp_path / "alone" / output.name)
    after = File.load(output)
    (image,) = after.json["images"]
    assert (fetch(image["uri"], output) if output.suffix == ".gltf" else after.view(image["bufferView"])) == PNG
    assert after.buffers[0].startswith(before[tmp_path / "rig" / "rig data.bin"])
    assert degrees_off(after.turned("Kineme", swaying().times), swaying()) < 0.01


def test_several_buffers_become_the_one_of_a_glb(tmp_path):
    apply(swaying(), tmp_path / "one.gltf", rig=textured(tmp_path), name="One")
    apply(swaying(2), tmp_path / "two.glb", rig=tmp_path / "one.gltf")
    after = File.load(tmp_path / "two.glb")
    assert len(after.buffers) == 1 and after.json["images"][0]["mimeType"] == "image/png"
    for clip in "One", "Kineme":
        assert degrees_off(after.turned(clip, swaying().times), swaying()) < 0.01


def test_a_file_that_the_rig_refers_to_is_never_the_output(tmp_path):
    with pytest.raises(KinemeError, match="would overwrite an input"):
        apply(swaying(), tmp_path / "data.glb", rig=textured(tmp_path, buffer="data.glb"))


@pytest.mark.parametrize("way", ["relative", "escaped", "absolute", "file", "link", "web", "missing", "no image"])
def test_an_image_that_may_not_be_taken_in_stays_a_link(tmp_path, monkeypatch, caplog, way):
    monkeypatch.setattr(socket, "socket", lambda *_, **__: pytest.fail("the network was used"))
    (private := tmp_path / "private.png").write_bytes(PNG + b"private")
    uri, wanted = {
        "relative": ("../private.png", "../../private.png"),
        "escaped": ("maps/%2E%2E/..%5Cprivate.png", "../../private.png"),
        "absolute": (str(private), str(private)),
        "file": (private.as_uri(), private.as_uri()),
        "link": ("link.png", "../../rig/link.png"),
        "web": ("https://example.invalid/skin.png", "https://example.invalid/skin.png"),
        "missing": ("gone.png", "../../rig/gone.png"),
        "no image": ("notes.txt", "../../rig/notes.txt"),
    }[way]
    rig, output = textured(tmp_path / "rig", uri), tmp_path / "shots" / "1" / "out.glb"
    (rig.parent / "link.png").symlink_to(private)
    (rig.parent / "notes.txt").write_text("private")
    apply(swaying(), output, rig=rig)
    after = File.load(output)
    assert after.json["images"] == [{"uri": wanted}] and b"private" not in after.buffers[0]
    assert "only refers to it" in caplog.text


def test_a_buffer_that_is_outside_the_folder_or_missing_is_refused(tmp_path):
    outside, missing = textured(tmp_path / "a", buffer="../data.bin"), textured(tmp_path / "b")
    (tmp_path / "b" / "rig data.bin").unlink()
    for rig, message in (
        (outside, "'../data.bin', outside its own folder"),
        (missing, "'rig data.bin', which is missing"),
    ):
        with pytest.raises(KinemeError, match=message):
            apply(swaying(), tmp_path / "out.glb", rig=rig)
        with pytest.raises(KinemeError, match=message):
            read_motion(rig)
    assert not (tmp_path / "out.glb").exists()


def test_the_files_and_chunks_of_extensions_are_kept(tmp_path):
    file = figure()
    file.json["extensions"] = {"KHR_audio": {"audio": [{"uri": "line.mp3"}]}}
    rig, chunk = file.save(tmp_path / "rig.glb"), struct.pack("<I4s4s", 4, b"ACME", b"data")
    content = rig.read_bytes() + chunk
    rig.write_bytes(content[:8] + struct.pack("<I", len(content)) + content[12:])
    apply(swaying(), output := tmp_path / "shots" / "out.glb", rig=rig)
    assert output.read_bytes().endswith(chunk)
    assert File.load(output).json["extensions"]["KHR_audio"]["audio"] == [{"uri": "../line.mp3"}]
