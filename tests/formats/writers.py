"""Files as other programs write them, made without Kineme's own writers."""

import re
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


def _by_line(change):
    return lambda text: "".join(change(number, line) + "\n" for number, line in enumerate(text.splitlines()))


def _decimal_commas(text):
    return re.sub(r"(?<=\d)\.(?=\d)", ",", text)


SAVED_AS = {
    "semicolons and decimal commas": lambda text: _decimal_commas(text.replace(",", ";")),
    "tabs": lambda text: text.replace(",", "\t"),
    "tabs and decimal commas": lambda text: _decimal_commas(text.replace(",", "\t")),
    "quoted decimal commas": _by_line(lambda _, line: _decimal_commas('"' + line.replace(",", '","') + '"')),
    "spaces after commas": lambda text: text.replace(",", ", "),
    "byte-order mark and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "title": lambda text: "Recorded 3 May, second take; pitch and yaw,,\n\n" + text,
    "title that lists the columns": lambda text: (
        "Columns: " + text.partition("\n")[0].replace(",", " ") + "\n\n" + text
    ),
    "header repeated": lambda text: re.sub(r"\A(.*\n)(.*\n)", r"\1\2\1", text),
    "notes under the table": lambda text: text + "\nRecorded in May.\nChecked twice\n",
    "code fence": lambda text: f"```csv\n{text}```\n",
    "separator line": lambda text: "sep=;\n" + text.replace(",", ";"),
    "empty rows": _by_line(lambda number, line: line + "\n" * (number % 2) + "\n,,," * (number % 3 == 0)),
    "upper case": _by_line(lambda number, line: line if number else line.upper()),
    "columns reversed": _by_line(lambda _, line: ",".join(line.split(",")[::-1])),
    "index column": _by_line(lambda number, line: f"{number or ''},{line}"),
    "trailing commas": _by_line(lambda number, line: line + ",," * bool(number)),
    "no last line end": str.rstrip,
}
"""Ways that people save one comma-separated table."""

ANVIL = """<?xml version="1.0" encoding="UTF-8"?>
<annotation>
<head><specification src="C:\\specs\\own.xml"/><video src="talk.mp4"/></head>
<body>
<track name="A.Phrase" type="span" ref="A.Head"><el index="0" start="0" end="1">
  <attribute name="act">agree</attribute></el></track>
<track name="A.Head" type="primary">
  <el index="0" start="1" end="2">
    <attribute name="Size">Big</attribute><attribute name="Head">Nød</attribute><comment>på</comment></el>
  <el index="1" start="3" end="4.5"><attribute name="Head">Shake</attribute></el>
</track>
<track name="A.Function" type="singleton" ref="A.Head"><el index="0" ref="1">
  <attribute name="act">deny</attribute></el></track>
</body>
</annotation>
"""

EAF = """<?xml version="1.0" encoding="UTF-8"?>
<ANNOTATION_DOCUMENT AUTHOR="" DATE="2020-01-01T00:00:00Z" FORMAT="3.0" VERSION="3.0"
  xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="EAFv3.0.xsd">
<HEADER TIME_UNITS="milliseconds">
  <MEDIA_DESCRIPTOR MEDIA_URL="file:///talk.mp4" MIME_TYPE="video/mp4" TIME_ORIGIN="5000"/></HEADER>
<TIME_ORDER><TIME_SLOT TIME_SLOT_ID="ts1" TIME_VALUE="1000"/><TIME_SLOT TIME_SLOT_ID="ts2"/>
  <TIME_SLOT TIME_SLOT_ID="ts3" TIME_VALUE="3000"/></TIME_ORDER>
<TIER TIER_ID="phrase" LINGUISTIC_TYPE_REF="free">
  <ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a1" TIME_SLOT_REF1="ts1" TIME_SLOT_REF2="ts3">
    <ANNOTATION_VALUE>oh yes</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION></TIER>
<TIER TIER_ID="words" LINGUISTIC_TYPE_REF="free" PARENT_REF="phrase">
  <ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a2" TIME_SLOT_REF1="ts1" TIME_SLOT_REF2="ts2">
    <ANNOTATION_VALUE>oh</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>
  <ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a3" TIME_SLOT_REF1="ts2" TIME_SLOT_REF2="ts3">
    <ANNOTATION_VALUE>yes</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION></TIER>
<TIER TIER_ID="letters" LINGUISTIC_TYPE_REF="free" PARENT_REF="words">
  <ANNOTATION><REF_ANNOTATION ANNOTATION_ID="a4" ANNOTATION_REF="a2">
    <ANNOTATION_VALUE>o</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION>
  <ANNOTATION><REF_ANNOTATION ANNOTATION_ID="a5" ANNOTATION_REF="a2" PREVIOUS_ANNOTATION="a4">
    <ANNOTATION_VALUE>h</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION></TIER>
<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="free" TIME_ALIGNABLE="true"/>
<LOCALE LANGUAGE_CODE="en"/>
</ANNOTATION_DOCUMENT>
"""
