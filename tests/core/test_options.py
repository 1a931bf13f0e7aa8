from dataclasses import dataclass
from math import nan
from pathlib import Path
from typing import Annotated, Literal

import pytest
import typer
from typer.testing import CliRunner

from kineme_backend import KinemeError
from kineme_backend.cli.options import with_flags
from kineme_backend.core.options import Option, Settings, check_suffix, options_of


@dataclass(frozen=True)
class Lamp(Settings):
    power_w: Annotated[float, Option("How bright it is.", 0, 100, unit="watts", name="power")] = 40.0
    bulbs: Annotated[int | None, Option("How many.", 1, 9, automatic="as many as fit")] = None
    size: Annotated[tuple[int, int], Option("Across and up.", 1, 50, separator="x")] = (2, 3)
    shade: Annotated[Literal["paper", "glass"], Option("What it is made of.")] = "paper"
    lit: Annotated[bool, Option("Switch it on.")] = True
    manual: Annotated[Path | None, Option("Its manual.")] = None
    serial: str = ""


OPTIONS = {option.name: option for option in options_of(Lamp)}


def test_only_declared_fields_are_options():
    assert list(OPTIONS) == ["power", "bulbs", "size", "shade", "lit", "manual"]
    assert [option.shown_default for option in OPTIONS.values()] == ["40", "as many as fit", "2x3", "paper", "on", ""]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"power_w": 101}, "--power must be a number from 0 to 100, not 101"),
        ({"power_w": nan}, "--power must be a number"),
        ({"power_w": None}, "--power must be a number"),
        ({"power_w": "5"}, "--power must be a number"),
        ({"bulbs": 1.5}, "--bulbs must be a whole number from 1 to 9"),
        ({"size": (1, 2, 3)}, "--size needs 2 numbers, not 3"),
        ({"size": (1, 0)}, "--size must be a whole number from 1 to 50, not 0"),
        ({"shade": "tin"}, "--shade takes paper, glass, not 'tin'"),
    ],
)
def test_a_bad_value_names_its_option(values, message):
    with pytest.raises(KinemeError, match=message):
        Lamp(**values)


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("power", "2.5", 2.5),
        ("bulbs", "3.0", 3),
        ("size", "4 X 5", (4, 5)),
        ("size", "7", (7, 7)),
        ("lit", "No", False),
    ],
)
def test_text_is_read_by_the_fields_type(name, text, value):
    assert OPTIONS[name].read(text) == value


@pytest.mark.parametrize(("name", "text"), [("power", "lots"), ("bulbs", "2.5"), ("size", "4x"), ("lit", "dim")])
def test_other_text_is_refused(name, text):
    with pytest.raises(KinemeError, match=f"{name} must be .+, not '{text}'"):
        OPTIONS[name].read(text)


def test_a_command_gets_its_flags_and_their_help_from_the_class():
    app, made = typer.Typer(rich_markup_mode=None), []

    def light(lamp: Lamp) -> None:
        made.append(lamp)

    app.command()(with_flags(light, writes=False))
    for words in "", "--power 60 --bulbs 2 --size 4x5 --shade glass --no-lit --manual a.txt":
        assert CliRunner().invoke(app, words.split()).exit_code == 0
    assert made == [Lamp(), Lamp(60, 2, (4, 5), "glass", False, Path("a.txt"))]
    shown = " ".join(CliRunner().invoke(app, ["--help"]).output.split())
    assert "How bright it is. [from 0 to 100 watts; default: 40]" in shown


def test_a_suffix_is_checked_in_any_case():
    assert check_suffix("TAKE.CSV", (".csv", ".bvh"), "motion") == ".csv"
    with pytest.raises(KinemeError, match=r"take\.txt: for motion, end the name in one of \.csv, \.bvh"):
        check_suffix("take.txt", (".csv", ".bvh"), "motion")
