import csv
from dataclasses import replace
from xml.etree.ElementTree import canonicalize, parse, tostring
from zipfile import ZipFile

import numpy as np
import pytest
from hypothesis import given, strategies as st
from praatio import textgrid
from pympi import Eaf, TextGrid

from kineme_backend.core.errors import KinemeError
from kineme_backend.formats import read_spans, read_tiers, write_spans
from kineme_backend.formats.annotations import SPAN_SUFFIXES
from kineme_backend.spans import Span
from tests.formats.writers import ANVIL, EAF, SAVED_AS, table, write

NODS = [Span(n / 29.97, (n + 9) / 29.97, "nod", 0.75, {"repetition": "single"}) for n in (0, 9, 100)]
JERK = [Span(n / 25, (n + 1) / 25, "", extra={"magnitude": n / 2, "direction": 3}) for n in range(3)]
HOSTILE = ["=1+1", "@SUM(A1)", "'=x", "-2", '<b a="1">&amp;', "a,b;c", 'say "no"', "two\nlines", "# 1", "næ 頭", "007"]
HOSTILE += ['text = "x"', "xmin = 5", "IntervalTier", "item [1]:", "intervals [2]:", "ooTextFile short"]


def as_stored(label, suffix):
    """Tab-delimited text has one line for each span."""
    return label.replace("\n", " ") if suffix == ".txt" else label


def close(found, spans):
    assert [span.label for span in found] == [span.label for span in spans]
    times = [time for span in spans for time in (span.start, span.end)]
    assert [time for span in found for time in (span.start, span.end)] == pytest.approx(times, abs=0.001)


@pytest.mark.parametrize("suffix", SPAN_SUFFIXES)
@given(
    st.lists(
        st.tuples(st.integers(0, 200_000), st.floats(0.002, 5000), st.sampled_from(HOSTILE)),
        unique_by=lambda row: row[0],
        max_size=6,
    )
)
def test_round_trip_within_a_millisecond(tmp_path_factory, suffix, rows):
    spans = [Span(frame / 29.97, frame / 29.97 + length, label) for frame, length, label in sorted(rows)]
    write_spans(spans, path := tmp_path_factory.mktemp("a") / f"a{suffix}")
    close(read_spans(path), [replace(span, label=as_stored(span.label, suffix)) for span in spans])


@pytest.mark.parametrize("suffix", SPAN_SUFFIXES)
@pytest.mark.parametrize("label", HOSTILE)
def test_labels_and_tier_names_stay_text(tmp_path, suffix, label):
    write_spans({"a": NODS, label: [Span(1, 2, label)]}, tmp_path / f"a{suffix}")
    label = as_stored(label, suffix)
    assert read_spans(tmp_path / f"a{suffix}", label) == [Span(1, 2, label)]


def test_tab_delimited_text_has_the_columns_of_elans_export(tmp_path):
    write_spans({"head": [Span(1.2, 1.9, "nod"), Span(3, 3.9, "=shake")]}, tmp_path / "a.txt")
    assert (
        tmp_path / "a.txt"
    ).read_text() == "head\t\t1.200\t1.900\t0.700\tnod\nhead\t\t3.000\t3.900\t0.900\t'=shake\n"


@pytest.mark.parametrize("form", ["long_textgrid", "short_textgrid"])
def test_a_textgrid_is_read_as_praatio_wrote_it_or_refused_if_cut_short(tmp_path, form):
    grid, path = textgrid.Textgrid(), tmp_path / "a.TextGrid"
    grid.addTier(textgrid.IntervalTier("words", [(0.5, 1, 'a "b" 3'), (1, 2.25, "ə!")], 0, 3))
    grid.addTier(textgrid.PointTier("tones", [(1e-5, "H")], 0, 3))
    grid.save(str(path), form, includeBlankSpaces=True)
    whole = path.read_bytes().rstrip()
    for length in range(0, len(whole), 3):
        path.write_bytes(whole[:length])
        with pytest.raises(KinemeError, match="cut short"):
            read_tiers(path)
    path.write_bytes(whole)
    assert read_tiers(path) == {
        "words": [Span(0.5, 1, 'a "b" 3'), Span(1, 2.25, "ə!")],
        "tones": [Span(1e-5, 1e-5, "H")],
    }


@pytest.mark.parametrize("suffix", [".csv", ".eaf", ".anvil"])
def test_tiers_keep_their_further_values(tmp_path, suffix):
    write_spans({"movements": NODS, "jerk": JERK}, tmp_path / f"a{suffix}")
    tiers = read_tiers(tmp_path / f"a{suffix}")
    assert tiers["jerk"] == JERK
    assert [replace(span, start=0, end=0) for span in tiers["movements"]] == [replace(NODS[0], end=0)] * 3
    with pytest.raises(KinemeError, match=r"several tiers.*'movements', 'jerk'"):
        read_spans(tmp_path / f"a{suffix}")


def test_no_cell_is_a_formula(tmp_path):
    write_spans([Span(1, 2, label, extra={"=name": label}) for label in HOSTILE], tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8") as file:
        assert not [cell for row in csv.reader(file) for cell in row if cell.startswith(tuple("=+-@"))]


@pytest.mark.parametrize("way", SAVED_AS)
def test_span_csv_as_people_save_it(tmp_path, way):
    path = write(tmp_path / "a.csv", SAVED_AS[way]("start,end,label,confidence\n0.5,1.25,nød,0.5\n2,3.5,up-nod,\n"))
    assert read_spans(path) == [Span(0.5, 1.25, "nød", 0.5), Span(2, 3.5, "up-nod")]


def test_span_csv_in_milliseconds_or_backward(tmp_path):
    assert read_spans(write(tmp_path / "a.csv", "Start (ms),End (ms),Label\n500,750,nod")) == [Span(0.5, 0.75, "nod")]
    with pytest.raises(KinemeError, match="line 2: a span runs from 2 to 1"):
        read_spans(write(tmp_path / "a.csv", "start,end,label\n2,1,nod"))


@pytest.mark.parametrize("suffix", SPAN_SUFFIXES)
def test_adding_keeps_every_tier(tmp_path, suffix):
    theirs, out = tmp_path / f"theirs{suffix}", tmp_path / f"out{suffix}"
    write_spans({"words": [Span(0, 1, "yes")], "movements": [Span(1, 2, "by hand")]}, theirs)
    before = theirs.read_bytes()
    write_spans({"movements": NODS}, out, add_to=theirs)
    tiers = read_tiers(out)
    assert (tiers["words"], tiers["movements"]) == ([Span(0, 1, "yes")], [Span(1, 2, "by hand")])
    close(tiers["movements-2"], NODS)
    assert theirs.read_bytes() == before


@pytest.mark.parametrize("suffix", SPAN_SUFFIXES[1:-1])
def test_writing_over_a_users_file_keeps_their_tiers_but_replaces_ours(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    write_spans({"words": NODS}, path)
    write_spans({"words": [Span(0, 1, "yes")]}, path)
    write_spans({"movements": NODS}, path)
    assert {name: len(spans) for name, spans in read_tiers(path).items()} == {"words": 1, "movements": 3}


def test_other_programs_read_what_we_write(tmp_path):
    write_spans({"movements": NODS}, tmp_path / "a.eaf", media=tmp_path / "film" / "a b.mp4")
    eaf = Eaf(str(tmp_path / "a.eaf"))
    assert eaf.get_annotation_data_for_tier("movements") == [(0, 300, "nod"), (300, 601, "nod"), (3337, 3637, "nod")]
    assert eaf.media_descriptors[0]["RELATIVE_MEDIA_URL"] == "./film/a b.mp4"
    write_spans({"movements": NODS}, tmp_path / "a.TextGrid")
    assert (3.337, 3.637, "nod") in TextGrid(str(tmp_path / "a.TextGrid")).get_tier("movements").get_intervals()


def test_eaf_time_origin_and_dependent_tiers(tmp_path):
    tiers = read_tiers(write(tmp_path / "a.eaf", EAF))
    assert tiers["phrase"] == [Span(6, 8, "oh yes")]
    assert tiers["words"] == [Span(6, 7, "oh"), Span(7, 8, "yes")]
    assert tiers["letters"] == [Span(6, 6.5, "o"), Span(6.5, 7, "h")]
    write_spans({"new": [Span(1, 2, "too early"), Span(4, 7, "nod")]}, tmp_path / "a.eaf")
    assert Eaf(str(tmp_path / "a.eaf")).get_annotation_data_for_tier("new") == [(0, 2000, "nod")]
    assert read_spans(tmp_path / "a.eaf", "new") == [Span(5, 7, "nod")]


def test_eaf_is_valid_and_a_users_elements_are_untouched(tmp_path, shared):
    from xmlschema import XMLSchema

    schema, theirs = XMLSchema(shared / "samples/annotations/EAFv3.0.xsd"), write(tmp_path / "theirs.eaf", EAF)
    overlapping = {"movements": [*NODS, Span(0.1, 9, "\x07")], "jerk": JERK, "none": []}
    write_spans(overlapping, tmp_path / "new.eaf", media="take.mp4")
    write_spans({"late": [Span(6, 7, "nod", 0.5)]}, tmp_path / "added.eaf", add_to=theirs)
    for name in "new", "added":
        schema.validate(tmp_path / f"{name}.eaf")

    def tiers(path):
        return {canonicalize(tostring(tier), strip_text=True) for tier in parse(path).iterfind("TIER")}

    assert tiers(theirs) < tiers(tmp_path / "added.eaf")


@pytest.mark.parametrize("encoding", ["UTF-16", "ISO-8859-1", "UTF-8"])
def test_anvil_in_any_encoding_without_its_specification(tmp_path, encoding):
    tiers = read_tiers(write(tmp_path / "a.xml", ANVIL.replace("UTF-8", encoding), encoding))
    assert tiers["A.Head"] == [Span(1, 2, "Nød", extra={"Size": "Big", "comment": "på"}), Span(3, 4.5, "Shake")]
    assert tiers["A.Phrase"] == [Span(1, 4.5, "agree")]
    assert tiers["A.Function"] == [Span(3, 4.5, "deny")]


def test_the_anvil_specification_declares_all_that_is_used(tmp_path):
    theirs = write(tmp_path / "in" / "theirs.anvil", ANVIL)
    write_spans({"movements": NODS, "jerk": JERK}, tmp_path / "a.anvil", add_to=theirs)
    root = parse(tmp_path / "a.anvil")
    spec = parse(tmp_path / root.find("head/specification").get("src"))
    assert root.find("head/video").get("src") == "in/talk.mp4"
    for track in root.iterfind("body/track"):
        *groups, name = track.get("name").split(".")
        declared = spec.find(
            "/".join(["body", *(f"group[@name='{g}']" for g in groups), f"track-spec[@name='{name}']"])
        )
        assert declared.get("type") == track.get("type")
        for used in track.iterfind("el/attribute"):
            attribute = declared.find(f"attribute[@name='{used.get('name')}']")
            assert attribute.get("valuetype") == "String" or used.text in [choice.text for choice in attribute]


def test_a_users_anvil_specification_is_extended_in_a_copy(tmp_path):
    own = "<annotation-spec><body><track-spec name='Gaze' type='primary'/></body></annotation-spec>"
    write(tmp_path / "own.xml", own)
    write_spans({"movements": NODS}, write(tmp_path / "a.anvil", ANVIL))
    assert {"Gaze", "movements"} < {track.get("name") for track in parse(tmp_path / "a.spec.xml").iter("track-spec")}
    assert (tmp_path / "own.xml").read_text() == own


def test_a_textgrids_unlabelled_boundaries_and_points_are_kept(tmp_path):
    grid, path = TextGrid(xmax=3), tmp_path / "a.TextGrid"
    words = grid.add_tier("words")
    for start, label in enumerate(["", "", "ja"]):
        words.add_interval(start, start + 1, label)
    grid.add_tier("tones", "TextTier").add_point(0.5, "H")
    grid.to_file(str(path), codec="utf-16")
    write_spans({"movements": NODS}, path)
    assert list(TextGrid(str(path)).get_tier("words").get_intervals())[:3] == [(0, 1, ""), (1, 2, ""), (2, 3, "ja")]
    assert read_spans(path, "tones") == [Span(0.5, 0.5, "H")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('<!DOCTYPE a [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><annotation>&b;</annotation>', "entities"),
        ('<!DOCTYPE a [<!ENTITY a SYSTEM "own.xml">]><annotation>&a;</annotation>', "entities"),
        ("<annotation>" + "<a>" * 100_000, "nested deeper"),
        (ANVIL[:-40], "not well-formed"),
        (ANVIL.replace('end="4.5"', ""), "has no readable time"),
        ("<html/>", "no ANVIL file"),
    ],
    ids=lambda value: value[:12],
)
def test_refusals(tmp_path, text, message):
    with pytest.raises(KinemeError, match=message):
        read_tiers(write(tmp_path / "a.anvil", text))


@pytest.mark.parametrize(
    ("name", "span"), [("a.srt", NODS[0]), ("a.csv", Span(2, 1, "x")), ("a.eaf", Span(2e9, 2e9, "x"))]
)
def test_what_cannot_be_written_leaves_nothing(tmp_path, name, span):
    with pytest.raises(KinemeError, match=name):
        write_spans([span], tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_milliseconds_with_a_mark_between_thousands(tmp_path):
    (span,) = read_spans(write(tmp_path / "a.csv", 'start (ms),end (ms),label\n"1,000","1,500",nod\n'))
    assert (span.start, span.end) == (1, 1.5)


@pytest.mark.parametrize("suffix", SPAN_SUFFIXES[1:-1])
def test_a_corrected_tier_of_our_own_name_is_kept_and_a_second_run_adds_nothing(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    write_spans({"movements": [Span(0, 1, "shake")]}, path)
    path.write_text(path.read_text("utf-8").replace("shake", "tilt"), "utf-8")
    for _ in range(2):
        write_spans({"movements": NODS}, path, force=True)
        tiers = read_tiers(path)
        assert (list(tiers), tiers["movements"]) == (["movements", "movements-2"], [Span(0, 1, "tilt")])


def test_a_file_that_we_only_added_to_is_never_ours_to_replace(tmp_path):
    elan = write(tmp_path / "a.eaf", EAF)
    write_spans({"new": [Span(6, 7, "nod")]}, elan)
    write_spans(dict.fromkeys(read_tiers(elan), (Span(8, 9, "shake"),)), elan)
    assert read_spans(elan, "phrase") == [Span(6, 8, "oh yes")]


@pytest.mark.parametrize("command", ["detect", "analyze"])
def test_a_textgrid_lasts_as_long_as_the_take_and_anvil_offers_every_label(kineme, tmp_path, command):
    times = np.arange(300) / 30
    one_nod = np.c_[-12 * np.exp(-(((times - 2) / 0.15) ** 2)), np.zeros((300, 2))]
    take = write(tmp_path / "take.csv", table("time,pitch,yaw,roll", np.c_[times, one_nod]))
    for suffix in ".TextGrid", ".anvil":
        kineme(command, take, "-o", tmp_path / f"a{suffix}")
    assert TextGrid(str(tmp_path / "a.TextGrid")).xmax == pytest.approx(10)
    offered = {choice.text for choice in parse(tmp_path / "a.spec.xml").iter("value-el")}
    assert offered >= {"nod", "up-nod", "shake", "turn", "tilt", "single", "repeated"}
    assert command == "detect" or offered >= {"anger", "joy", "neutral", "sadness", "uncertain"}


@pytest.mark.parametrize(
    "text",
    [
        "head||1.200|1.900|0.700|nod\nhead||3.0|3.9|0.9|shake\n",
        "head|1.2|1.9|nod\nhead|3.0|3.9|shake",
        "head|07|1200|1900|700|nod\nhead|07|3000|3900|900|shake\n",
        '"#file:///talk.eaf -- Monday"\n\nhead|A|00:00:01.200|00:00:01.900|nod|talk.eaf\n'
        "head|A|00:00:03.000|00:00:03.900|shake|talk.eaf\n",
        "head||00:00:01.200|1.2|00:00:01.900|1.9|00:00:00.700|0.7|nod\r\n"
        "head||00:00:03.000|3.0|00:00:03.900|3.9|00:00:00.900|0.9|shake\r\n",
        "Begin Time - ss.msec|Begin Time - msec|End Time - ss.msec|End Time - msec|words|head\n"
        "1.2|1200|1.9|1900||nod\n2.0|2000|2.5|2500|yes|\n3.0|3000|3.9|3900||shake\n",
        '"head","",1.2,1.9,0.7,"nod"\n"head","",3.0,3.9,0.9,"shake"\n',
        "1.200000|1.900000|nod\n3.000000|3.900000|shake\n",
    ],
)
def test_elans_tab_delimited_export(kineme, tmp_path, text):
    path = write(tmp_path / "export.txt", text.replace("|", "\t"))
    assert [span.label for span in read_spans(path, "head")] == ["nod", "shake"]
    assert [(span.start, span.end) for span in read_spans(path, "head")] == pytest.approx(
        np.array([[1.2, 1.9], [3, 3.9]])
    )
    assert "spans" in kineme("info", path).out


@pytest.mark.parametrize("text", ["head\t1200\t1900\tnod\n", "0.0,1.5,2.5,3.5\n0.1,1.5,2.5,3.5\n"])
def test_rows_without_a_header_or_a_sure_unit_are_no_spans(tmp_path, text):
    with pytest.raises(KinemeError, match="no header with start"):
        read_tiers(write(tmp_path / "a.txt", text))


@pytest.mark.parametrize("name", ["sheet.xlsx", "renamed.csv"])
@pytest.mark.parametrize("command", ["info", "convert -o", "train -o", "generate --timeline {} -o", "batch"])
def test_a_workbook_is_called_one(kineme, tmp_path, name, command):
    with ZipFile(tmp_path / name, "w") as workbook:
        workbook.writestr("xl/workbook.xml", "<workbook/>")
    words = [tmp_path / name if word == "{}" else word for word in command.split()]
    words += [tmp_path / "out.csv"] * (words[-1] == "-o") + [tmp_path / name] * ("{}" not in command)
    assert "workbook; save its sheet as CSV" in kineme(*words, fails=True).err


def test_a_damaged_row_of_an_export_is_named(tmp_path):
    with pytest.raises(KinemeError, match="line 1: has no begin and end"):
        read_tiers(write(tmp_path / "a.txt", "head\t\tsoon\t1.9\t0.7\tnod\nhead\t\t3.0\t3.9\t0.9\tshake\n"))
