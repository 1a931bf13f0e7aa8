"""Who looks at whom, and a character who both speaks and listens."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
import soundfile

from kineme_backend import Direction, KinemeError, Sound, converse, generate
from kineme_backend.synthesis.gestures import agreements
from kineme_backend.synthesis.speech import Speech
from tests.seeds import SEED, seeded
from tests.synthesis.generator.test_locality import assert_local, spoken
from tests.synthesis.measures import directed, speed, takes


@pytest.fixture(scope="module")
def lines(tmp_path_factory):
    """Makes sounds that are spoken without a pause between the given times."""
    soundfile.write(path := tmp_path_factory.mktemp("lines") / "talk.wav", spoken(seeded(), 12, until=12), 8000)
    return lambda *stretches: tuple(Sound(path, start, 0, end - start) for start, end in stretches)


def phrases(*stretches):
    return Speech(np.array(stretches, float), np.zeros((0, 2)), np.zeros(0), np.zeros(0), stretches[-1][1])


def cast(lines, **stretches):
    return converse({name: directed(audio=lines(*own)) for name, own in stretches.items()})


def targets(role):
    return "".join(look.target for look in role.looks)


def test_listeners_turn_to_a_new_speaker_who_faces_the_last(lines):
    roles = cast(lines, a=[(1, 4), (13, 16)], b=[(5, 8)], c=[(9, 12)], d=[])
    assert {name: targets(role) for name, role in roles.items()} == {"a": "bc", "b": "aca", "c": "aba", "d": "abca"}
    assert all(role.looks[0].time == 0 for role in roles.values())
    delays = np.subtract([look.time for look in roles["d"].looks[1:]], (5, 9, 13))
    assert ((delays > 0.1) & (delays < 0.65)).all()
    assert len({roles[name].looks[-1].time for name in "bcd"}) == 3


@pytest.mark.parametrize(
    ("first", "second", "watched"),
    [
        ([(0, 8)], [(3, 3.5)], "a"),
        ([(0, 3), (4, 8)], [(3.2, 3.7)], "a"),
        ([(0, 3), (7, 9)], [(3.2, 3.7)], "aba"),
        ([(0, 9)], [(3, 6)], "aba"),
        ([(0, 4)], [(3, 6)], "ab"),
        ([(-9, -6)], [(-5, 3)], "b"),
    ],
)
def test_a_bystander_follows_turns_but_not_interjections(lines, first, second, watched):
    roles = cast(lines, a=first, b=second, c=[])
    assert [targets(role) for role in roles.values()] == ["b", "a", watched]


def test_each_hears_the_others_with_a_seed_of_its_own(lines):
    first, second = lines((0, 2)), lines((3, 5))
    roles = converse({"a": Direction(audio=first), "b": Direction(audio=second), "c": Direction(seed=1)})
    directions = {name: role.direction for name, role in roles.items()}
    assert [(own.heard, own.seed) for own in directions.values()] == [(second, 0), (first, 2), (first + second, 1)]
    assert converse(directions) == roles
    assert {len(generate(own).motion) for own in directions.values()} == {150}
    with pytest.raises(KinemeError, match="two characters"):
        converse({"a": Direction()})


def test_a_character_is_quieter_while_it_listens(lines):
    speeds = speed(takes(12, audio=lines((0, 5)), heard=lines((5, 10)))).mean(axis=0)
    assert 0.2 < speeds[165:270].mean() / speeds[15:135].mean() < 0.65


def test_another_line_changes_nothing_far_from_it(lines):
    both = directed(seconds=24, audio=lines((1, 4), (19, 22)), heard=lines((9, 13)))
    assert_local(both, replace(both, heard=()), [(9, 13)])
    assert_local(both, replace(both, audio=None), [(1, 4), (19, 22)])


def test_nobody_nods_in_agreement_while_speaking():
    nods = agreements(phrases((1, 2), (5, 6), (9, 10)), SEED, phrases((5.5, 7)))
    assert [round(nod.times[0]) for nod in nods] == [2, 10]


def test_listeners_nod_now_and_then_in_a_long_line_and_not_in_unison():
    times = [[nod.times[0] for nod in agreements(phrases((0, 120)), SEED + seed)] for seed in range(20)]
    assert all(10 < len(own) < 31 and own[-1] == pytest.approx(120, abs=0.4) for own in times)
    assert np.ptp([own[-1] for own in times]) > 0.3
    together = [(np.abs(np.subtract.outer(*pair)).min(axis=1) < 0.15).mean() for pair in combinations(times, 2)]
    assert np.mean(together) < 0.15
