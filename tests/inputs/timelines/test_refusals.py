"""A timeline that is huge, endless or damaged gets a message, and quickly."""

import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import vbgm
from editor_exports import EDITORS, exported
from timelines import (
    opened,
)
from vbgm import InputError
from vbgm.media.timelines.pictures import played_frames
from vbgm.support.errors import LimitError


def compounds(levels, uses, last):
    """FCPXML in which each compound clip has the next one, several times over."""
    use = '<ref-clip ref="m{}" offset="0s" duration="1s"/>'.format
    sequence = "<sequence><spine>{}</spine></sequence>".format
    media = "".join(
        f'<media id="m{n}" name="Loop">{sequence(use(n + 1) * uses if n < levels else last)}'
        "</media>"
        for n in range(levels + 1)
    )
    return f"<fcpxml><resources>{media}</resources><project>{sequence(use(0))}</project></fcpxml>"


TITLE = '<title offset="0s" duration="1s"/>'
STACK = '{"OTIO_SCHEMA": "Stack.1", "children": ['
ITSELF = """<rate><timebase>25</timebase></rate><name>Loop</name><media><video><track>
<clipitem><end>9</end><sequence id="s"/></clipitem></track></video></media>"""
REFUSED = {
    "a compound clip in itself": (
        compounds(2, 1, '<ref-clip ref="m0" duration="1s"/>'),
        "contains itself",
    ),
    "a sequence in itself": (
        f'<xmeml><sequence id="s">{ITSELF}</sequence></xmeml>',
        "contains itself",
    ),
    "a playlist in itself": (
        '<mlt><playlist id="p"><entry producer="p"/></playlist></mlt>',
        "contains itself",
    ),
    "a project in itself": (
        '<mlt><producer resource="a.mlt" mlt_service="xml"/></mlt>',
        "contains itself",
    ),
    "deep compounds": (compounds(40, 1, TITLE), "nested over 32"),
    "doubling compounds": (compounds(30, 2, TITLE), "over 100,000 clips"),
    "a crowd": (compounds(1, 300, TITLE), "over 256 clips"),
    "too many clips": ("<mlt>" + "<entry />" * 100_001, "over 100,000 clips"),
    "too many tags": ("<a/>" * 4_000_001, "over 4,000,000 tags"),
    "deep XML": ("<xmeml>" * 100_000, "nested over 256"),
    "deep JSON": (STACK * 100_000, "nested too deeply"),
    "days": (compounds(0, 1, TITLE).replace("1s", "999999s"), "4 hours"),
    "entities": ('<!DOCTYPE mlt [<!ENTITY a "b">]><mlt/>', "entities"),
    "another kind": ("<html/>", "not a timeline"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_what_is_huge_deep_or_inside_itself_is_refused(tmp_path, case):
    text, cause = REFUSED[case]
    (tmp_path / "a.mlt").write_text(text)
    with pytest.raises(InputError, match=cause):
        vbgm.score(tmp_path / "a.mlt")


def test_a_file_past_the_limit_is_not_parsed(tmp_path):
    with (tmp_path / "a.xml").open("wb") as file:
        file.truncate(50_000_001)
    with pytest.raises(LimitError, match="50 MB"):
        vbgm.score(tmp_path / "a.xml")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=100)
@given(
    st.sampled_from([*EDITORS]),
    st.integers(0, 99_999),
    st.sampled_from(["", "-1", "0", "1e999", "nan", "x", "9" * 30, "1/0", "null", "0.5"]),
)
def test_a_damaged_timeline_is_read_or_gets_a_one_line_message(media, tmp_path, suffix, place, put):
    path = exported(media, tmp_path, suffix)
    text = path.read_text(encoding="utf-8")
    numbers = [*re.finditer(r"(?<=[\">: ])-?[\d./]+(?=[s\"<,}])", text)]
    number = numbers[place % len(numbers)]
    path.write_text(text[: number.start()] + put + text[number.end() :], encoding="utf-8")
    try:
        timeline = opened(path)
        outcome = str(next(played_frames(timeline)))
    except InputError as error:
        outcome = str(error)
    assert len(outcome.splitlines()) == 1
