"""Reading a study's recordings. Videos are tracked in a batch that resumes, and their tracks are kept."""

from collections.abc import Sequence
from functools import partial
from hashlib import sha256
from pathlib import Path

from ..corpus import Clip
from ..formats.duplicates import is_video, refuse_copies
from ..formats.listing import Entry
from ..formats.manifest import File, read_listed
from ..formats.motions import read_motion, write_motion
from ..formats.options import ReadOptions
from ..parallel.jobs import Job, run_jobs
from ..parallel.pool import Pool


def read_recordings(entries: Sequence[Entry], files: Sequence[File], tracks: Path, pool: Pool) -> list[Clip]:
    """As they are in their files, with nothing filled in. `tracks` is the folder for the videos' tracks."""
    files, jobs = list(files), []
    for index, (path, options) in enumerate(files):
        if is_video(path):
            # Videos in different folders often have one name, and one video may show two people.
            mark = sha256(repr((entries[index][1]["path"], options.face)).encode()).hexdigest()[:6]
            track = tracks / f"{path.stem}-{mark}.csv"
            jobs.append(Job(str(path), partial(_track, path, options.face, track), (path,), track))
            files[index] = (
                track,
                ReadOptions(units="degrees", time_unit="s", flip=options.flip, neutral=options.neutral),
            )
    list(run_jobs(jobs, pool, "Tracking videos"))
    clips = read_listed(entries, files)
    for clip in clips:
        clip.motion.require_angles()
    refuse_copies(clips)
    return clips


def _track(video: Path, face: int | None, output: Path) -> None:
    write_motion(read_motion(video, ReadOptions(face=face)), output)
