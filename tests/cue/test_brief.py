import pytest

import vbgm
from vbgm.cue.brief import Brief, Scene
from vbgm.cue.files import cue_from_json, cue_to_json
from vbgm.cue.messages import revised_brief
from vbgm.music.harmony import Key
from vbgm.v1 import cue_pb2


def test_text_is_parsed_as_it_comes_in_so_that_two_spellings_are_one_brief():
    typed = Brief(key="F# minor", chords="F#m D", sounds=("piano=organ",))
    assert typed == Brief(key="f#m", chords="| F#min | D |", sounds=("piano=organ",))
    assert typed.key == Scene(0, key="Gbm").key == Key(6, True)
    assert [bar[0].root for bar in typed.chords.bars] == [6, 2]


@pytest.mark.parametrize(("name", "default"), [("intensity", 0.5), ("model", "band")])
def test_a_default_that_the_user_gives_is_not_open(name, default):
    assert getattr(Brief(), name) == default
    assert Brief().is_open(name)
    assert not Brief(**{name: default}).is_open(name)
    assert not Brief().with_given(**{name: default}).is_open(name)
    assert Brief(**{name: default}).with_given(**{name: None}).is_open(name)

    asked = revised_brief(Brief(), cue_pb2.Brief(**{name: default}))
    assert not asked.is_open(name)
    assert asked.is_open("control")
    assert revised_brief(asked, cue_pb2.Brief(), [name]).is_open(name)


def test_what_is_open_lasts_through_the_cue_file_and_revisions():
    cue = cue_from_json(cue_to_json(vbgm.score(duration=4, intensity=0.5, seed=0)), "cue")
    assert (cue.brief.is_open("intensity"), cue.brief.is_open("control")) == (False, True)
    brief = vbgm.revise(cue, intensity="auto", control=0.7).brief
    assert (brief.is_open("intensity"), brief.is_open("control")) == (True, False)
