import json
import re
from importlib.resources import files

import pytest

from .project import Marker, Source, Tempo
from .signatures import C_API, SIGNATURES
from .standin import WrongCallError


def lua_type_of(c_type):
    bare = c_type.replace("const ", "").rstrip("*")
    return {"char": "string", "size_t": "int"}.get(bare, bare)


def lua_signature(function):
    """Parameters named ...Out are returned, ..._sz ones vanish, and other buffers go both ways."""
    takes, gives = [], [] if function["ret"] == "void" else [lua_type_of(function["ret"])]
    for parameter in function["params"]:
        c_type, _, name = parameter.rpartition(" ")
        if name.endswith("_sz"):
            continue
        returned = name.endswith(("Out", "OutOptional", "OutNeedBig"))
        # A call that can set a range takes its ends too.
        given = not returned or "bool isSet" in function["params"]
        takes += [lua_type_of(c_type)] if given else []
        gives += [lua_type_of(c_type)] if returned or c_type == "char*" else []
    return takes, gives


def test_every_signature_is_the_real_one(test_data):
    (listing,) = (test_data / "reaper").glob("reaper_api_*.json")
    real = json.loads(listing.read_bytes())["functions"]
    assert {name: lua_signature(real[name]) for name in C_API} == C_API


def test_the_stand_in_has_exactly_the_calls_that_the_scripts_make(reaper):
    sources = (files("vbgm.plugins") / "reaper").rglob("*.lua")
    text = "".join(path.read_text(encoding="utf-8") for path in sources)
    assert set(re.findall(r"reaper\.(\w+)", text)) == set(SIGNATURES) == set(reaper.calls)


@pytest.mark.parametrize(
    "call",
    [
        "reaper.BR_GetMediaItemGUID(0)",
        "reaper.CountTracks()",
        "reaper.CountTracks(0, 0)",
        "reaper.GetTrack(0, 0.5)",
        "reaper.GetTrack(0, '0')",
        "reaper.InsertTrackAtIndex(0, 1)",
        "reaper.GetActiveTake(reaper.GetMasterTrack(0))",
        "reaper.GetMediaTrackInfo_Value(reaper.GetMasterTrack(0), 'D_POSITION')",
        "reaper.ExecProcess('vbgm', 0)",
    ],
)
def test_a_wrong_call_fails_even_if_the_script_catches_it(reaper, tmp_path, call):
    script = tmp_path / "wrong.lua"
    script.write_text(f"pcall(function() {call} end)")
    with pytest.raises(WrongCallError):
        reaper.run(script)


def test_a_careless_tempo_marker_moves_items_and_markers(reaper):
    item = reaper.project.add_item(Source("VIDEO"), 4, at=2)
    content = reaper.project.content
    content.markers.append(Marker(3))
    content.edit_tempo(None, Tempo(1, 60))
    assert (item.values["D_POSITION"], item.values["D_LENGTH"]) == (3, 8)
    assert content.markers[0].seconds == 5
