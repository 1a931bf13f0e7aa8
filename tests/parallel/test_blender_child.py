import pytest

from kineme_backend import progress
from kineme_backend.core.errors import KinemeError
from kineme_backend.parallel import blender_child

pytest.importorskip("bpy")

FAKE_ADD_ON = """
import os
from kineme_backend import progress
from kineme_backend.core.errors import KinemeError

def pid():
    print("Blender talks a lot")
    progress.report("working", 1, 2)
    return os.getpid()

def refuse():
    raise KinemeError("no armature")

def abort():
    os.write(1, b"EGL failed")
    os.abort()
"""


@pytest.fixture(autouse=True)
def fake_add_on(tmp_path, monkeypatch):
    (tmp_path / "kineme_blender").mkdir()
    (tmp_path / "kineme_blender" / "__init__.py").touch()
    (tmp_path / "kineme_blender" / "fake.py").write_text(FAKE_ADD_ON)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    blender_child._stop_idle()
    yield
    blender_child._stop_idle()


def test_one_child_serves_many_calls_and_relays_progress_and_refusals():
    steps = []
    with progress.listening(lambda *step: steps.append(step)):
        first = blender_child.call_blender("fake:pid")
    with pytest.raises(KinemeError, match=r"^no armature$"):
        blender_child.call_blender("fake:refuse")
    assert (blender_child.call_blender("fake:pid"), steps) == (first, [("working", 1, 2)])


def test_an_abort_becomes_a_message_and_the_next_call_works():
    with pytest.raises(KinemeError, match=r"Blender stopped .* EGL failed"):
        blender_child.call_blender("fake:abort")
    assert blender_child.call_blender("fake:pid") > 0


def test_a_closed_terminal_is_not_taken_for_a_dead_child():
    def closed(*_):
        raise BrokenPipeError

    with pytest.raises(BrokenPipeError), progress.listening(closed):
        blender_child.call_blender("fake:pid")
