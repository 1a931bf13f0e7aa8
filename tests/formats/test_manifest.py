import logging
import shutil
import unicodedata

import numpy as np
import pytest
from numpy.testing import assert_allclose

from kineme_backend.cleaning import clean
from kineme_backend.core.errors import KinemeError
from kineme_backend.formats import read_corpus, write_motion, write_spans
from kineme_backend.formats.iemocap import read_iemocap
from kineme_backend.motion import HeadMotion
from kineme_backend.spans import Span
from tests.formats.skeletons import bvh
from tests.formats.writers import SAVED_AS, iemocap_head, motion_csv, sway, write, write_iemocap

MANIFEST = "path,emotion,speaker,valence\njoy/a.csv,joy,Zoë,2.5\nSad/é b.bvh,sad,Ann,1.25\njoy/c.csv,joy,Ann,\n"
CLIPS = [(20, "joy", "Zoë", 2.5), (30, "sad", "Ann", 1.25), (40, "joy", "Ann", None)]


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "joy/a.csv", motion_csv(sway(20)))
    write(tmp_path / "Sad/é b.bvh", bvh(sway(30).angles))
    write(tmp_path / "joy/c.csv", motion_csv(sway(40)))
    return tmp_path


def listed(folder, text, *args, **options):
    clips = read_corpus(write(folder / "manifest.csv", text), *args, **options)
    return [(len(clip.motion), clip.emotion, clip.speaker, clip.valence) for clip in clips]


@pytest.mark.parametrize("way", SAVED_AS)
def test_as_people_save_it(folder, way):
    assert listed(folder, SAVED_AS[way](MANIFEST)) == CLIPS


def test_paths_and_names_from_other_systems(folder):
    text = unicodedata.normalize("NFD", MANIFEST).replace("/", "\\").replace(",joy,Ann", ", Joy ,ANN")
    assert listed(folder, text) == CLIPS


def test_a_file_named_like_a_comment_is_a_clip(folder):
    write(folder / "#1.csv", motion_csv(sway()))
    assert len(listed(folder, "path,emotion,speaker,notes\n#1.csv,joy,ann\n# second day\n")) == 1


def test_no_output_replaces_a_file_of_the_corpus(kineme, tmp_path):
    for name in "ab":
        write(tmp_path / f"{name}.csv", motion_csv(sway()))
    manifest = write(tmp_path / "manifest.csv", "path,emotion\na.csv,joy\nb.csv,anger\n")
    for words in (
        ("train", tmp_path, "--emotions", "joy", "-o", tmp_path / "b.csv"),
        ("analyze", tmp_path, "--sequences", manifest),
    ):
        assert "would overwrite an input" in kineme(*words, fails=True).err


def test_a_folder_of_emotions(folder):
    write(folder / "joy/._a.csv", "\0")
    assert [(len(clip.motion), clip.emotion) for clip in read_corpus(folder)] == [(30, "sad"), (20, "joy"), (40, "joy")]


def test_some_emotions(folder):
    assert listed(folder, MANIFEST, ["Sad"]) == CLIPS[1:2]
    with pytest.raises(KinemeError, match="no emotion rage; its emotions are joy, sad"):
        listed(folder, MANIFEST, ["joy", "rage"])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("c.csv", "gone.csv", "line 4: .*gone.csv: no such file"),
        ("joy/c.csv", "manifest.csv", "line 4: .*manifest.csv: is not BVH"),
        (",joy,Ann", ",,Ann", "line 4: has no emotion"),
        ("Zoë", "", "line 2: has no speaker"),
        ("2.5", "high", "line 2: the valence 'high'"),
        ("Zoë", '"Zoë', "line 2: .*quotes"),
        ("path,", "where,", "is no manifest"),
    ],
)
def test_a_corpus_is_never_silently_smaller(folder, old, new, message):
    with pytest.raises(KinemeError, match=message):
        listed(folder, MANIFEST.replace(old, new))


def test_another_encoding_is_refused_with_the_fix(folder):
    with pytest.raises(KinemeError, match="CSV UTF-8"):
        read_corpus(write(folder / "manifest.csv", MANIFEST, "cp1252"))


def test_labels_from_a_chosen_tier(folder):
    write_spans({"head": [Span(0, 1, "nod")], "words": [Span(0, 1, "yes")]}, folder / "a.eaf")
    manifest = write(folder / "manifest.csv", "path,labels,tier\njoy/a.csv,a.eaf,\njoy/c.csv,a.eaf,words\n")
    assert [clip.labels[0].label for clip in read_corpus(manifest, tier="head")] == ["nod", "yes"]


def test_one_note_for_a_whole_corpus(tmp_path, caplog):
    caplog.set_level(logging.INFO, "kineme")
    for number in range(5):
        write(tmp_path / f"joy/{number}.csv", motion_csv(sway()[np.r_[:10, 12:40, 60:90]]))
    for clip in read_corpus(tmp_path):
        clean(clip.motion)
    (note,) = caplog.messages
    assert "in 5 of 5 clips" in note
    assert "5 short gaps filled, 5 long gaps" in note


def test_iemocap_tree(tmp_path):
    take = sway()
    write_iemocap(tmp_path, [("Ses01F", "ang", 1.5, 4.0, take), ("Ses02M", "exc", 4.5, 3.0, take[:50])])
    clips = read_iemocap(tmp_path)
    facts = [(clip.speaker, clip.emotion, clip.valence, clip.arousal, len(clip.motion)) for clip in clips]
    assert facts == [("Ses01F", "anger", 1.5, 4.0, 90), ("Ses02M", "excitement", 4.5, 3.0, 50)]
    assert_allclose(clips[0].motion.angles, take.angles, atol=1e-5)


def test_iemocap_utterances_are_cut_from_their_dialog_or_reported(tmp_path, caplog):
    write_iemocap(tmp_path, [(speaker, "neu", 3.0, 3.0, sway(31)) for speaker in ("Ses01F", "Ses01M")])
    shutil.rmtree(tmp_path / "Session1/sentences")
    write(tmp_path / "Session1/dialog/MOCAP_head/Ses01F_impro01.txt", iemocap_head(sway(150)))
    (clip,) = read_iemocap(tmp_path)
    assert_allclose(clip.motion.angles, sway(150).angles[30:61], atol=1e-5)
    assert "Ses01M_impro01_M000" in caplog.text
    with pytest.raises(KinemeError, match="EmoEvaluation"):
        read_iemocap(tmp_path / "Session1")


def test_iemocap_head_file_with_lost_markers(read):
    motion = read(iemocap_head(HeadMotion.at_rate([[1, 2, 3], [np.nan] * 3, [1, 2, 3]], 120)))
    assert motion.source.format == "IEMOCAP"
    assert_allclose(motion.angles, [[1, 2, 3], [np.nan] * 3, [1, 2, 3]])


@pytest.mark.parametrize("code", ["-99", "-999.0", "999", "NA"])
def test_a_code_for_not_rated_is_missing(folder, code):
    assert listed(folder, MANIFEST.rstrip() + code) == CLIPS


def test_a_rating_that_only_looks_like_a_code_is_kept(folder):
    text = MANIFEST.replace("2.5", "-1").replace("1.25", "1").rstrip() + "0"
    assert [row[3] for row in listed(folder, text)] == [-1, 1, 0]


@pytest.mark.parametrize("mark", ["NA", "n/a", "#N/A", "nan"])
def test_a_mark_for_missing_is_no_emotion(folder, mark):
    assert [row[1] for row in listed(folder, MANIFEST.replace(",sad,", f",{mark},"))] == ["joy", None, "joy"]


def test_a_manifests_own_headings_serve(folder):
    text = "Track,Code,Speaker,Group\njoy/a.csv,x1,left,ill\njoy/c.csv,x2,left,well\n"
    clips = read_corpus(write(folder / "manifest.csv", text), person="code")
    assert [(clip.speaker, clip.extra["group"]) for clip in clips] == [("x1", "ill"), ("x2", "well")]


@pytest.mark.parametrize(
    "again", ["Sad/../joy/a.csv,joy,Bo", "joy/a.csv,joy,Zoë", "joy/a.mp4,joy,Zoë", "copy.csv,joy,Bo"]
)
def test_a_recording_that_is_listed_twice_is_refused_with_both_lines(folder, again):
    shutil.copy(folder / "joy/a.csv", folder / "copy.csv")
    write(folder / "joy/a.mp4", "")
    with pytest.raises(KinemeError, match=r"line 5: .* joy/a\.csv on line 2"):
        listed(folder, f"{MANIFEST}{again},\n")


def test_a_video_and_its_track_are_known_under_any_name(rendered, tracked, tmp_path):
    write_motion(tracked, tmp_path / "other.csv")
    with pytest.raises(KinemeError, match=r"line 3: other\.csv has the same motion as .* on line 2"):
        listed(tmp_path, f"path,speaker\n{rendered},ann\nother.csv,ann\n")


def test_a_face_column_picks_the_face(tmp_path):
    rows = [
        f"{n / 30},{face},{5 * face + np.sin(n * face)},{9 * np.cos(n / 9)},0" for n in range(30) for face in (1, 2)
    ]
    write(tmp_path / "two.csv", "\n".join(["time,face,pitch,yaw,roll", *rows]))
    clips = read_corpus(write(tmp_path / "manifest.csv", "path,speaker,face\ntwo.csv,ann,2\ntwo.csv,bo,1\n"))
    assert [clip.motion.angles[0, 0] for clip in clips] == [10, 5]
