import errno

import pytest

from kineme_backend.errors import KinemeError
from kineme_backend.files import whole_file


@pytest.mark.parametrize(
    ("trouble", "seen"), [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "No space"), KinemeError)]
)
def test_an_unfinished_output_leaves_the_old_file_and_nothing_else(tmp_path, trouble, seen):
    target = tmp_path / "take.csv"
    target.write_text("old")
    with pytest.raises(seen), whole_file(target) as scratch:
        scratch.write_text("half")
        raise trouble
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("take.csv", "old")]


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
def test_an_input_is_not_overwritten_through_a_link(tmp_path, link):
    source, alias = tmp_path / "take.csv", tmp_path / "alias.csv"
    source.write_text("recorded")
    getattr(alias, link)(source)
    with pytest.raises(KinemeError, match="overwrite an input"), whole_file(alias, [None, source]) as scratch:
        scratch.write_text("lost")
    assert source.read_text() == "recorded"


def test_missing_folders_are_made_and_a_folder_is_not_replaced(tmp_path):
    with whole_file(tmp_path / "a" / "b.csv") as scratch:
        scratch.write_text("new")
    assert (tmp_path / "a" / "b.csv").read_text() == "new"
    with pytest.raises(KinemeError, match="is a folder"), whole_file(tmp_path / "a"):
        pass
