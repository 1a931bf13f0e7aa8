"""Files as other programs write them, made without Kineme's own writers."""

from collections import defaultdict

import numpy as np

from kineme_backend.motion import HeadMotion


def sway(count=90, rate_hz=30.0):
    """A different smooth curve on each axis."""
    times = np.arange(count) / rate_hz
    return HeadMotion(times, np.sin(times[:, None] * [5, 3, 2] + [0.5, 1, 2]) * [12, 25, 8] + [-4, 3, 1])


def write(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


def table(header, rows, delimiter=","):
    lines = (delimiter.join(f"{cell:.6f}" if isinstance(cell, float) else str(cell) for cell in row) for row in rows)
    return "\n".join([header, *lines]) + "\n"


def motion_csv(motion):
    return table("time,pitch,yaw,roll", np.c_[motion.times, motion.angles])


def iemocap_head(motion):
    pitch, yaw, roll = motion.angles.T
    rows = [(frame, *row, 1.0, 2.0, 3.0) for frame, row in enumerate(np.c_[motion.times, -pitch, roll, -yaw], 1)]
    return table("Frame# Time pitch roll yaw tra_x tra_y tra_z\n  deg deg deg", rows, " ").replace("nan", "NaN")


def write_iemocap(folder, utterances):
    """A tree from (speaker such as `Ses01F`, code such as `ang`, valence, arousal, motion).

    After each comes a sad reply by the partner, who wears no markers, which a reader must leave out.
    """
    dialogs = defaultdict(list)
    for speaker, *utterance in utterances:
        dialogs[speaker].append(utterance)
    for speaker, own in dialogs.items():
        session, dialog = folder / f"Session{int(speaker[3:5])}", f"{speaker}_impro01"
        lines, start = ["% [START_TIME - END_TIME] TURN_NAME EMOTION [V, A, D]", ""], 1.0
        for number, (code, valence, arousal, motion) in enumerate(own):
            partner = "FM"[speaker[-1] == "F"]
            for who, emotion, take in (speaker[-1], code, motion), (partner, "sad", motion[:3]):
                name, end = f"{dialog}_{who}{number:03d}", start + take.duration_s
                lines.append(f"[{start:.4f} - {end:.4f}]\t{name}\t{emotion}\t[{valence:.4f}, {arousal:.4f}, 2.5000]")
                lines += ["C-E2:\tNeutral;\t()", "A-E3:\tval 3; act 2; dom  2;\t()", ""]
                write(session / "sentences" / "MOCAP_head" / dialog / f"{name}.txt", iemocap_head(take))
                start = end + 0.5
        write(session / "dialog" / "EmoEvaluation" / f"{dialog}.txt", "\n".join(lines))
    return folder
