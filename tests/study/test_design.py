import pytest

from kineme_backend.core.errors import KinemeError
from kineme_backend.formats.columns import read_column
from kineme_backend.study.design import make_design


def design_of(people, by, **covariates):
    """Each argument has a word for each recording."""
    columns = {name: text.split() for name, text in {"by": by, **covariates}.items()}
    rows = [(f"m.csv, line {n + 2}", {name: cells[n] for name, cells in columns.items()}) for n in range(len(people))]
    own = {name: [row for row, other in enumerate(people) if other == name] for name in people}
    by, *covariates = (read_column(rows, name) for name in columns)
    return make_design(by, covariates, own, [place for place, _ in rows])


def test_a_persons_recordings_are_one_unit_and_one_row_may_speak_for_them():
    design, notes = design_of(
        "aabcdefgh", "ill NA Ill ill control control control NA ill", age="30 32 40 50 20 21 25 60 -99"
    )
    assert (design.kind, design.levels, design.units[0]) == ("groups", ("control", "ill"), [0, 1])
    assert (design.values.tolist(), design.covariates[:2, 0].tolist()) == ([1, 1, 1, 0, 0, 0], [31, 40])
    assert notes == ["Left out of the tests, with no by: g.", "Left out of the tests, with no age: h."]


def test_people_who_are_seen_in_several_groups_are_compared_with_themselves():
    design, notes = design_of("aaabbccd", "post post pre pre post pre post pre")
    assert (design.kind, design.levels, design.units[:2]) == ("conditions", ("pre", "post"), [[0, 1], [2]])
    assert notes == ["Left out of the tests, with only one by: d."]


def test_one_person_in_two_groups_is_a_mistake():
    with pytest.raises(KinemeError, match="line 3: a has the by y, but x on line 2"):
        design_of("aabcdef", "x y x x y y y")


def test_a_tiny_group_is_left_out_by_name_and_two_groups_must_remain():
    design, notes = design_of("abcdefg", "x x x y y y z")
    assert (design.levels, notes) == (("x", "y"), ["Left out of the tests, with fewer than 3 people: by z."])
    with pytest.raises(KinemeError, match="two groups of 3 people or more, and by has x 3, y 1"):
        design_of("abcddd", "x x x y y y")


def test_a_score_is_a_persons_mean_and_two_numbers_are_groups():
    design, notes = design_of("aabcde", "1 3 4 5,5 6 7")
    assert (design.kind, design.values.tolist(), len(notes)) == ("score", [2, 4, 5.5, 6, 7], 1)
    assert design_of("abcdef", "0 0.0 0 1 1 1")[0].levels == ("0", "1")
    with pytest.raises(KinemeError, match="line 4: the by 'twelve' is not a number"):
        design_of("abcde", "1 2 twelve 4 5")
    with pytest.raises(KinemeError, match="needs 5 people"):
        design_of("abcd", "1 2 3 4")
