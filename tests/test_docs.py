"""The manual's examples run, and its links lead somewhere."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile

import kineme_backend as api
from tests.detectors.gestures import speaker
from tests.emotion.corpora import act

ROOT = Path(__file__).parents[1]
PAGES = [
    ROOT / "README.md",
    ROOT / "CONTRIBUTING.md",
    ROOT / "assets" / "README.md",
    *sorted(ROOT.glob("docs/**/*.md")),
]
BLOCK = re.compile(r"^ *```(sh|python|csv) ?(\S*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
EMOTIONS = {"anger": (1, 5), "joy": (5, 4), "neutral": (3, 3), "sadness": (2, 1)}


@pytest.fixture(scope="module")
def example_files(tmp_path_factory):
    """The files that the examples name."""
    pytest.importorskip("bpy")
    folder = tmp_path_factory.mktemp("examples")

    def take(name, emotion="joy", seconds=6):
        api.write_motion(act(emotion, seconds, seed=len(list(folder.rglob("*")))), folder / name)

    for name in ["take.bvh", "take.csv", "takes/a.csv", "takes/b.csv", "takes/c.csv"]:
        take(name, seconds=6 if "/" in name else 12)
    corpus, annotated = ["path,emotion,speaker,valence,arousal"], ["path,labels,speaker"]
    for seed, who in enumerate("abc"):
        for emotion, (valence, arousal) in EMOTIONS.items():
            for name in (f"{who}_{emotion}_{number}.csv" for number in range(3)):
                take(f"corpus/{name}", emotion)
                corpus.append(f"{name},{emotion},{who},{valence},{arousal}")
        clip = speaker(seed)
        api.write_motion(clip.motion, folder / f"annotated/{who}.csv")
        api.write_spans(clip.labels, folder / f"annotated/{who}_labels.csv")
        annotated.append(f"{who}.csv,{who}_labels.csv,{who}")
    (folder / "corpus/manifest.csv").write_text("\n".join(corpus))
    (folder / "annotated/manifest.csv").write_text("\n".join(annotated))
    times = np.arange(4 * 16_000) / 16_000
    voice = np.sin(2 * np.pi * 150 * times) * np.sin(4 * np.pi * times) ** 2 * (times % 2 < 1.5)
    soundfile.write(folder / "speech.wav", 0.3 * voice, 16_000)
    short = act("neutral", 2)
    api.render(short, folder / "clip.mp4", api.RenderSettings((256, 256), labels=False))
    api.apply(short, folder / "rig.blend")
    return folder


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_the_examples_run(page, example_files, kineme, tmp_path, monkeypatch):
    """A page's `sh` and `python` blocks run in order. A block headed `csv NAME` is a file that they can use."""
    monkeypatch.chdir(shutil.copytree(example_files, tmp_path / "work"))
    script = []
    for language, name, text in BLOCK.findall(page.read_text("utf-8")):
        if language == "csv" and name:
            Path(name).write_text(text, "utf-8")
        elif language == "python":
            script.append(text)
        elif language == "sh":
            for words in filter(
                None, (shlex.split(line, comments=True) for line in text.replace("\\\n", "").split("\n"))
            ):
                assert Path(words[0]).name == "kineme"
                kineme(
                    *(str(path) for word in words[1:] for path in ("*" in word and sorted(Path().glob(word))) or [word])
                )
    if script:
        # In a process of its own, as a page may change Blender's state.
        environment = os.environ | {"BLENDER_USER_RESOURCES": str(tmp_path / "blender")}
        done = subprocess.run(
            [sys.executable, "-c", "\n".join(script)], capture_output=True, text=True, env=environment, timeout=600
        )
        assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_the_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
