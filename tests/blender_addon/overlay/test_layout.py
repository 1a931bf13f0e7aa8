from collections.abc import Sequence
from itertools import groupby

import pytest
from kineme_blender.overlay.layout import BACK, POINTS_PER_S, lay_out
from kineme_blender.scene.labels import Labels

from kineme_backend.spans import Span


class Endless(Sequence):
    """Half-second spans, which counts how many are looked at."""

    def __init__(self, count):
        self.count, self.seen = count, 0

    def __len__(self):
        return self.count

    def __getitem__(self, index):
        if isinstance(index, slice):
            return [self[number] for number in range(self.count)[index]]
        self.seen += 1
        return Span(12 * index, 12 * index + 12, f"k{index % 7}")


def test_a_day_long_take_is_drawn_from_the_spans_near_the_playhead():
    short, long = Endless(20), Endless(172_800)
    assert lay_out(Labels(kinemes=short), 100, 24, 800) == lay_out(Labels(kinemes=long), 100, 24, 800)
    assert long.seen < 80


def test_the_card_shows_what_holds_now_and_the_strip_what_is_coming():
    shares = {"anger": 0.1, "joy": 0.6, "neutral": 0.3}
    nod = Span(124, 136, "nod", extra={"repetition": "repeated"})
    labels = Labels(emotions=[Span(0, 200, "joy", extra=shares)], movements=[nod])
    picture = lay_out(labels, 100, 24, 800)
    words = [text.words for text in picture.texts]
    assert words[words.index("60%") - 1] == "joy"
    playhead = next(box for box in picture.boxes if box.width == 2)
    coming = next(box for box in picture.boxes if box.width == pytest.approx(POINTS_PER_S / 2 - 1))
    assert coming.x - (playhead.x + 1) == pytest.approx(POINTS_PER_S)
    assert "nod, repeated" not in words and "nod, repeated" in [t.words for t in lay_out(labels, 130, 24, 800).texts]


def test_an_uncertain_card_has_energy_and_posture_but_no_guess_and_keeps_its_size():
    emotions = [Span(0, 96, "uncertain", 0.4, {"joy": 0.4, "anger": 0.3}), Span(96, 200, "joy", 0.9, {"joy": 0.9})]
    energies, postures = [Span(0, 200, "calm", extra={"energy": 0.3})], [Span(0, 200, "head lowered")]
    labels = Labels(emotions=emotions, energies=energies, postures=postures)
    unsure, named = (lay_out(labels, frame, 24, 800) for frame in (10, 150))
    words = {text.words for text in unsure.texts}
    assert words == {"Emotion", "uncertain", "Energy", "calm", "0.3", "Posture", "head lowered"}
    assert [box for box in unsure.boxes if box.colour == BACK] == [box for box in named.boxes if box.colour == BACK]
    assert (labels.words_at(10, 24), labels.words_at(150, 24)) == (["calm, head lowered"], ["joy"])


def test_the_card_names_one_kineme_a_second():
    labels = Labels(kinemes=Endless(100))
    assert [len(list(run)) for _, run in groupby(range(240), lambda frame: labels.words_at(frame, 24))] == [24] * 10
