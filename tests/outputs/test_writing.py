import errno
import os
import stat
from pathlib import Path

import numpy as np
import pytest

import kineme_backend as api
from kineme_backend.core.errors import KinemeError
from kineme_backend.formats import read_tiers
from kineme_backend.outputs.writing import forcing, refuse_overwrite, whole_file, whole_folder
from tests.formats.writers import EAF, motion_csv, sway, write


def put(path, text):
    with whole_file(path) as scratch:
        scratch.write_text(text)


def held(folder):
    return {path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("trouble", "seen"), [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "No space"), KinemeError)]
)
def test_an_unfinished_output_leaves_the_old_file_and_nothing_else(tmp_path, trouble, seen):
    target = tmp_path / "take.csv"
    target.write_text("old")
    with pytest.raises(seen), whole_file(target) as scratch:
        scratch.write_text("half")
        raise trouble
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("take.csv", "old")]


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
def test_an_input_is_not_overwritten_through_a_link(tmp_path, link):
    source, alias = tmp_path / "take.csv", tmp_path / "alias.csv"
    source.write_text("recorded")
    getattr(alias, link)(source)
    with pytest.raises(KinemeError, match="overwrite an input"), whole_file(alias, [None, source]) as scratch:
        scratch.write_text("lost")
    assert source.read_text() == "recorded"


def test_missing_folders_are_made_and_a_folder_is_not_replaced(tmp_path):
    with whole_file(tmp_path / "a" / "b.csv") as scratch:
        scratch.write_text("new")
    assert (tmp_path / "a" / "b.csv").read_text() == "new"
    with pytest.raises(KinemeError, match="is a folder"), whole_file(tmp_path / "a"):
        pass


def test_our_own_untouched_output_is_replaced_silently(tmp_path, caplog):
    put(tmp_path / "a.csv", "first")
    os.utime(tmp_path / "a.csv", (0, 0))
    put(tmp_path / "a.csv", "second")
    assert (held(tmp_path), caplog.messages) == ({"a.csv": "second"}, [])


def test_any_other_file_is_kept_and_no_backup_is_replaced(tmp_path, caplog):
    path = write(tmp_path / "a.csv", "by hand")
    put(path, "first")
    times = path.stat()
    path.write_text("First")
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    put(path, "second")
    assert held(tmp_path) == {"a.csv": "second", "a.csv.bak": "by hand", "a.csv.2.bak": "First"}
    assert [message.split()[-1] for message in caplog.messages] == ["a.csv.bak", "a.csv.2.bak"]


@pytest.mark.parametrize(("old", "force"), [("by hand", True), ("", False), ("new", False)])
def test_no_backup_when_forced_or_when_nothing_would_be_lost(tmp_path, old, force):
    with forcing(force):
        put(write(tmp_path / "a.csv", old), "new")
    assert held(tmp_path) == {"a.csv": "new"}


def test_without_a_cache_outputs_are_written_and_count_as_somebodys(tmp_path, monkeypatch):
    monkeypatch.setenv("KINEME_RECORDS", str(write(tmp_path / "no folder", "")))
    for text in "first", "second":
        put(tmp_path / "out" / "a.csv", text)
    assert held(tmp_path / "out") == {"a.csv": "second", "a.csv.bak": "first"}


def test_a_folder_of_frames_with_one_retouched_is_kept(tmp_path):
    def render(text):
        with whole_folder(tmp_path / "shot") as scratch:
            (scratch / "1.png").write_text(text)

    render("first")
    render("second")
    (tmp_path / "shot/1.png").write_text("retouched")
    render("third")
    assert held(tmp_path) == {"shot/1.png": "third", "shot.bak/1.png": "retouched"}


def test_the_old_file_comes_back_if_the_new_one_cannot_take_its_place(tmp_path, monkeypatch):
    rename = Path.rename

    def refuse_the_new(path, target):
        if path.parent != tmp_path:
            raise PermissionError(errno.EACCES, "Access is denied")
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", refuse_the_new)
    with pytest.raises(KinemeError, match="Access is denied"):
        put(write(tmp_path / "a.csv", "by hand"), "new")
    assert held(tmp_path) == {"a.csv": "by hand"}


def test_outputs_have_the_usual_permissions_and_a_private_one_stays_private(tmp_path):
    (usual := tmp_path / "usual").mkdir()
    with whole_folder(tmp_path / "shot") as scratch:
        assert scratch.parent.stat().st_mode == usual.stat().st_mode
    assert (tmp_path / "shot").stat().st_mode == usual.stat().st_mode
    put(tmp_path / "a.csv", "first")
    (tmp_path / "a.csv").chmod(0o600)
    put(tmp_path / "a.csv", "second")
    assert stat.S_IMODE((tmp_path / "a.csv").stat().st_mode) == 0o600


def test_a_folder_that_cannot_be_written_is_tried_once(tmp_path, monkeypatch):
    tries = []

    def deny(path, *_):
        tries.append(path)
        raise PermissionError(errno.EACCES, "Access is denied")

    monkeypatch.setattr(os, "mkdir", deny)
    with pytest.raises(KinemeError, match="cannot be written: Access is denied"):
        put(tmp_path / "a.csv", "new")
    assert len(tries) == 1


def test_on_a_drive_that_numbers_no_file_only_the_input_is_refused(tmp_path, monkeypatch):
    source, other, real = write(tmp_path / "a.csv", "a"), write(tmp_path / "b.csv", "b"), Path.stat

    def unnumbered(path, **options):
        mode, _, *rest = real(path, **options)
        return os.stat_result((mode, 0, *rest))

    monkeypatch.setattr(Path, "stat", unnumbered)
    refuse_overwrite(other, [source])
    with pytest.raises(KinemeError, match="overwrite an input"):
        refuse_overwrite(tmp_path / ".." / tmp_path.name / "a.csv", [source])


@pytest.fixture
def take(tmp_path):
    return write(tmp_path / "takes" / "take.csv", motion_csv(sway(240)))


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("generate --seconds 1 -o", "out.bvh"),
        ("convert TAKE -o", "out.csv"),
        ("analyze TAKE -o", "out.csv"),
        ("analyze TAKE --histograms", "out.csv"),
        ("detect TAKE -o", "damaged.eaf"),
        ("info TAKE --plot", "out.png"),
        ("convert TAKE -o", "out.blend"),
    ],
)
def test_every_command_follows_the_rule(kineme, tmp_path, take, words, name):
    if name.endswith(".blend"):
        pytest.importorskip("bpy")
    output = write(tmp_path / "out" / name, "by hand")
    command = [take if word == "TAKE" else word for word in words.split()] + [output]
    assert kineme(*command).err.count(f"kept as {name}.bak") == 1
    assert "kept" not in kineme(*command).err
    output.write_text("edited")
    kineme(*command, "--force")
    assert output.read_bytes() != b"edited"
    assert {path.name for path in output.parent.iterdir()} == {name, f"{name}.bak"}
    assert output.with_name(f"{name}.bak").read_text() == "by hand"


def test_the_python_verbs_follow_the_rule(tmp_path, take):
    verbs = {
        "a.csv": lambda path, **how: api.write_motion(sway(), path, **how),
        "b.csv": lambda path, **how: api.write_spans([api.Span(0, 1, "nod")], path, **how),
        "c.bvh": lambda path, **how: api.convert(take, path, **how),
        "d.kineme": api.Model("credit").save,
    }
    for name, verb in verbs.items():
        verb(write(tmp_path / "out" / name, "first"), force=True)
        verb(write(tmp_path / "out" / name, "second"))
    assert [path.read_text() for path in (tmp_path / "out").glob("*.bak")] == ["second"] * len(verbs)


def test_force_neither_overwrites_an_input_nor_drops_an_editors_tiers(kineme, tmp_path, take):
    assert "overwrite an input" in kineme("convert", take, "-o", take, "--force", fails=True).err
    np.testing.assert_allclose(api.read_motion(take).angles, sway(240).angles, atol=1e-5)
    theirs = write(tmp_path / "out" / "talk.eaf", EAF)
    kineme("detect", take, "-o", theirs, "--force")
    assert list(read_tiers(theirs)) == ["phrase", "words", "letters", "head-movements"]
    assert list(theirs.parent.iterdir()) == [theirs]


@pytest.mark.parametrize("more", [[], ["--json"]])
def test_corrected_labels_survive_the_batch_that_made_them(kineme, tmp_path, take, more):
    write(take.with_name("other.csv"), motion_csv(sway(200)))
    command = "analyze", take.parent, "-o", tmp_path / "labels", *more
    printed = kineme(*command).out
    corrected = write(tmp_path / "labels/take.csv", "start,end,label\n0,1,corrected\n")
    again = kineme(*command)
    assert (again.out, corrected.read_text()) == (printed, "start,end,label\n0,1,corrected\n")
    assert f"{corrected}: was edited" in again.err
    assert len(list(corrected.parent.iterdir())) == 2
