from importlib import import_module
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[2] / "docs" / "reference"


@pytest.mark.parametrize("name", ["api", "commands", "operators"])
def test_the_page_is_current(name):
    if name == "operators":
        pytest.importorskip("bpy")
    made = import_module(f"tools.reference.{name}").page()
    assert (FOLDER / f"{name}.md").read_text("utf-8") == made, "run `python3 build.py reference`"
