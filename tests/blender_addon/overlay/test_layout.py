from collections.abc import Sequence

import pytest
from kineme_blender.overlay.layout import POINTS_PER_S, lay_out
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
    assert words[words.index("60%") - 1 :][:6] == ["joy", "60%", "neutral", "30%", "anger", "10%"]
    playhead = next(box for box in picture.boxes if box.width == 2)
    coming = next(box for box in picture.boxes if box.width == pytest.approx(POINTS_PER_S / 2 - 1))
    assert coming.x - (playhead.x + 1) == pytest.approx(POINTS_PER_S)
    assert "nod, repeated" not in words and "nod, repeated" in [t.words for t in lay_out(labels, 130, 24, 800).texts]
