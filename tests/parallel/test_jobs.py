import logging
import os
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

import pytest

from kineme_backend.core.errors import KinemeError
from kineme_backend.outputs.writing import forcing, whole_file
from kineme_backend.parallel import fingerprint, jobs as batch_jobs
from kineme_backend.parallel.jobs import Job, find_inputs, name_outputs, run_jobs
from kineme_backend.parallel.pool import Pool
from tests.parallel.work import shout, square


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def jobs_for(*texts):
    jobs = []
    for text in texts:
        source, output = Path(f"{text}.txt"), Path("out", f"{text}.txt")
        source.write_text(text)
        jobs.append(Job(str(source), partial(shout, source, output), (source,), output))
    return jobs


def written():
    return {path.name: path.read_text() for path in Path("out").iterdir()}


def runs():
    return {path.stem: len(path.read_text()) for path in Path().glob("*.runs")}


@pytest.mark.parametrize("workers", [1, 2])
def test_a_batch_carries_on_past_a_bad_item_and_lists_it(workers, caplog):
    caplog.set_level(logging.INFO, "kineme")
    with pytest.raises(KinemeError, match=r"^1 of 3 failed:\n  bad.txt: is bad$"):
        list(run_jobs(jobs_for("a", "bad", "c"), Pool(workers), "test"))
    assert written() == {"a.txt": "A", "c.txt": "C"}
    assert sorted(caplog.messages) == ["shouted a", "shouted c"]


def test_an_item_that_kills_its_worker_costs_only_itself():
    with pytest.raises(KinemeError, match=r"^1 of 4 failed:\n  crash.txt: the process .* died"):
        list(run_jobs(jobs_for("a", "crash", "c", "d"), Pool(2), "test"))
    assert written() == {"a.txt": "A", "c.txt": "C", "d.txt": "D"}


def test_an_interrupted_batch_resumes_and_redoes_only_what_changed():
    jobs = jobs_for("a", "b", "c", "d")
    interrupted = run_jobs(jobs, Pool(1), "test")
    next(interrupted), next(interrupted)
    interrupted.close()
    list(run_jobs(jobs, Pool(1), "test"))
    assert runs() == {"a": 1, "b": 1, "c": 1, "d": 1}
    Path("a.txt").write_text("changed")
    Path("out/b.txt").unlink()
    Path("out/c.txt").write_text("damaged")
    with forcing(True):
        list(run_jobs(jobs, Pool(1), "test"))
    assert runs() == {"a": 2, "b": 2, "c": 2, "d": 1}
    assert written() == {"a.txt": "CHANGED", "b.txt": "B", "c.txt": "C", "d.txt": "D"}


def test_other_arguments_are_other_work():
    a, b = jobs_for("a", "b")
    list(run_jobs([a, b], Pool(1), "test"))
    list(run_jobs([Job(a.name, partial(shout, b.inputs[0], a.output), a.inputs, a.output), b], Pool(1), "test"))
    assert written()["a.txt"] == "B"


def test_results_come_in_order_and_quick_ones_need_no_worker():
    calls = [partial(square, number) for number in range(40)]
    values, processes = zip(*Pool(2).run(calls, "test"), strict=True)
    assert values == tuple(number**2 for number in range(40))
    assert os.getpid() not in processes
    quick = run_jobs([Job("square", call) for call in calls], Pool(2), "test", quick=True)
    assert list(quick) == [(value, os.getpid()) for value in values]


def test_clashing_outputs_are_refused_before_any_work():
    a, b = jobs_for("a", "b")
    with pytest.raises(KinemeError, match=r"both a\.txt and b\.txt"):
        list(run_jobs([a, Job(b.name, b.work, b.inputs, Path("out/A.txt"))], Pool(1), "test"))
    with pytest.raises(KinemeError, match="overwrite an input"):
        list(run_jobs([a, Job(b.name, b.work, b.inputs, Path("a.txt"))], Pool(1), "test"))
    assert not runs()


def test_folders_give_their_motion_files_and_take_the_results():
    for name in ["b.CSV", "a.csv", "._a.csv", "notes.md", "manifest.csv"]:
        Path(name).touch()
    assert find_inputs([Path(), Path("x.bvh")], [".csv"]) == [Path("a.csv"), Path("b.CSV"), Path("x.bvh")]
    with pytest.raises(KinemeError, match="holds no file"):
        find_inputs([Path()], [".mp4"])
    assert name_outputs(["a"], Path("one.bvh"), None, "csv") == [Path("one.bvh")]
    assert name_outputs(["a", "b"], Path("out"), "bvh", "csv") == [Path("out/a.bvh"), Path("out/b.bvh")]
    with pytest.raises(KinemeError, match="name a folder"):
        name_outputs(["a", "b"], Path("out.bvh"), None, "csv")


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("input_changed", [False, True])
def test_a_batch_leaves_an_edited_output_and_names_it_each_time(workers, input_changed, caplog):
    jobs = jobs_for("a", "b", "c")
    list(run_jobs(jobs, Pool(workers), "test"))
    Path("out/b.txt").write_text("corrected")
    if input_changed:
        Path("b.txt").write_text("bee")
    for _ in range(2):
        caplog.clear()
        list(run_jobs(jobs, Pool(workers), "test"))
        assert written() == {"a.txt": "A", "b.txt": "corrected", "c.txt": "C"}
        assert [message.partition(":")[0] for message in caplog.messages if "edited" in message] == ["out/b.txt"]
    assert (runs()["a"], runs()["c"]) == (1, 1)


def test_a_batch_keeps_a_backup_of_what_it_never_wrote():
    Path("out").mkdir()
    Path("out/a.txt").write_text("somebody's")
    list(run_jobs(jobs_for("a", "b"), Pool(2), "test"))
    assert written() == {"a.txt": "A", "a.txt.bak": "somebody's", "b.txt": "B"}
    assert find_inputs([Path("out")], [".txt"]) == [Path("out/a.txt"), Path("out/b.txt")]


def test_an_upgrade_makes_everything_again_whatever_the_times_of_its_files(tmp_path, monkeypatch):
    code = tmp_path / "installed" / "product" / "__init__.py"
    code.parent.mkdir(parents=True)
    monkeypatch.syspath_prepend(code.parents[1])
    monkeypatch.setattr(fingerprint, "PACKAGES", ("product",))
    monkeypatch.setattr(fingerprint, "product", fingerprint.product.__wrapped__)
    jobs = jobs_for("a", "b")
    for text, times in ("old = 1", 1), ("old = 1", 1), ("new = 2", 2):
        code.write_text(text)
        os.utime(code, (0, 0))
        list(run_jobs(jobs, Pool(1), "test"))
        assert runs() == {"a": times, "b": times}
    assert set(written()) == {"a.txt", "b.txt"}


def test_a_worker_with_another_cache_resumes_and_needs_no_backups(tmp_path, monkeypatch):
    run = batch_jobs._run

    def on_a_new_machine(*args):
        with monkeypatch.context() as patch:
            patch.setenv("KINEME_RECORDS", mkdtemp(dir=tmp_path))
            return run(*args)

    monkeypatch.setattr(batch_jobs, "_run", on_a_new_machine)
    jobs = jobs_for("a", "b")
    list(run_jobs(jobs, Pool(1), "test"))
    Path("a.txt").write_text("changed")
    list(run_jobs(jobs, Pool(1), "test"))
    assert (runs(), written()) == ({"a": 2, "b": 1}, {"a.txt": "CHANGED", "b.txt": "B"})


def test_a_batch_that_ends_leaves_the_unfinished_work_of_another():
    with whole_file("out/a.txt") as scratch:
        scratch.write_text("A")
        list(run_jobs(jobs_for("a", "b"), Pool(1), "test"))
    assert written() == {"a.txt": "A", "b.txt": "B"}
