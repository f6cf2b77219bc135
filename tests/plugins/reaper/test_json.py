import json
from importlib.resources import files

from hypothesis import given
from hypothesis import strategies as st
from lupa.lua54 import LuaRuntime

LUA = LuaRuntime()
JSON = LUA.execute((files("vbgm.plugins") / "reaper/vbgm/json.lua").read_text(encoding="utf-8"))

values = st.recursive(
    st.text() | st.booleans() | st.integers(-(2**53), 2**53) | st.floats(-1e9, 1e9),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner, min_size=1),
)


@given(values)
def test_any_value_passes_through_lua_unchanged(value):
    assert json.loads(JSON.encode(JSON.decode(json.dumps(value, ensure_ascii=False)))) == value


def test_a_name_in_another_encoding_still_makes_valid_json():
    assert json.loads(JSON.encode("Café 2".encode("latin-1"))) == "Caf\ufffd 2"
