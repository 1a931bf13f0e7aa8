import pytest
from kineme_blender.casting import Line, guess_speakers
from kineme_blender.scene.names import called, mentioned


def guessed(*lines, characters=("Ann", "Bob")):
    """Each line is a strip's name, its channel and perhaps its known speaker."""
    return guess_speakers([Line((name,), *rest) for name, *rest in lines], characters)


@pytest.mark.parametrize(
    ("lines", "speakers"),
    [
        ([("bob_01.wav", 1), ("BobAgain", 1), ("sc4 ANN", 1)], ["Bob", "Bob", "Ann"]),
        ([("bob", 1), ("take7", 2), ("take8", 1), ("take9", 2)], ["Bob", "Ann", "Bob", "Ann"]),
        ([("bob", 1), ("reply", 1)], ["Bob", "Ann"]),
        ([("waiter_1", 1), ("waiter_2", 2), ("guest_1", 3)], ["Ann", "Ann", "Bob"]),
        ([("line1", 2), ("line2", 2), ("line3", 5)], ["Ann", "Ann", "Bob"]),
        ([("line1", 1), ("line2", 1), ("line3", 1)], ["Ann", "Bob", "Ann"]),
        ([("Music.mp3", 1), ("line1", 2), ("door_sfx", 4), ("line2", 3)], [None, "Ann", None, "Bob"]),
        ([("ann", 1, "Bob"), ("other", 2, "Ann"), ("door", 3), ("more", 2)], ["Bob", "Ann", None, "Ann"]),
        ([("only", 1)], ["Ann"]),
    ],
    ids=["names", "channel of a name", "the other", "stems", "channels", "turns", "music", "known", "one line"],
)
def test_the_guess(lines, speakers):
    assert guessed(*lines) == speakers


def test_names_are_whole_words_and_the_longest_counts():
    assert mentioned("hannah_01", ["Ann", "Bob"]) is None
    assert mentioned("bob to ann", ["RIG-Ann", "Bob_rig"]) == "Bob_rig"
    assert mentioned("guard.001 halt", ["Guard", "Guard.001"]) == "Guard.001"
    assert mentioned("line_001", ["Guard", "Guard.001"]) is None
    assert called(" ann", ["RIG-Ann", "Bob"]) == "RIG-Ann"
    assert called("guard", ["Guard", "Guard.001"]) == "Guard"
    assert called("guard", ["Guard A", "Guard B"]) is None
