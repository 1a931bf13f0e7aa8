import numpy as np
import pytest

from tests.blender_addon.watching import played, speech_file


def test_accents_become_notes_that_can_be_deleted_and_the_other_notes_stay(ops, hero, tmp_path):
    ops.generate(audio=speech_file(tmp_path / "line.wav", seconds=4), accents=2)
    ops.add_note(label="redo anger seed=3", frame_start=70, frame_end=96)
    before = played(hero)
    ops.accents_to_notes()
    *hits, redo = hero.kineme.take.notes
    assert {hit.kind for hit in hits} == {"HIT"} and (redo.emotion, redo.seed, redo.frame_start) == ("anger", 3, 70)
    assert np.abs(played(hero) - before).max() < 0.3 and len(hero.kineme.takes) == 2
    frame = hits[0].frame_start
    ops.remove_note(index=0)
    assert abs(np.abs(played(hero) - before)[:, 0].argmax() + 1 - frame) <= 1
    with pytest.raises(RuntimeError, match="has no accents"):
        ops.accents_to_notes()


def test_an_imported_take_has_no_accents(ops, sway):
    with pytest.raises(RuntimeError, match="has no accents"):
        ops.accents_to_notes()
