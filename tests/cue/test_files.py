import json
import random

import pytest

from vbgm import InputError
from vbgm.cue.files import cue_from_json, cue_to_json


def test_a_cue_comes_back_from_its_file_unchanged(cue):
    assert cue_from_json(cue_to_json(cue), "x") == cue


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_cue_that_an_editor_saved_again_still_opens(cue, encoding):
    text = json.dumps(json.loads(cue_to_json(cue)), indent=2, ensure_ascii=False)
    assert cue_from_json(text.replace("\n", "\r\n").encode(encoding), "x") == cue


def test_a_cue_from_a_newer_version_says_so_whatever_else_it_holds():
    with pytest.raises(InputError, match="newer vbgm"):
        cue_from_json(b'{"formatVersion": 99, "anything": []}', "x")


def test_a_truncated_cue_names_where_it_breaks(cue):
    with pytest.raises(InputError, match=r"damaged.*line 1"):
        cue_from_json(cue_to_json(cue)[:-40], "x")


@pytest.mark.parametrize("content", [b"[]", b"{}", b'{"formatVersion": 1}', b"\xff\x00\x01"])
def test_other_files_are_not_taken_for_cues(content):
    with pytest.raises(InputError, match=r"^mine\.json"):
        cue_from_json(content, "mine.json")


def test_a_cue_with_any_one_value_spoiled_is_refused_or_still_exports(cue, tmp_path):
    from vbgm.exporting.midi import write_midi

    rng, refused = random.Random(0), 0
    for _ in range(60):
        node = fields = json.loads(cue_to_json(cue))
        while True:
            key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
            if not isinstance(node[key], dict | list) or not node[key]:
                break
            node = node[key]
        node[key] = rng.choice([-1, 0, 4_000_000_000, "NaN", "x", None, []])
        try:
            write_midi(cue_from_json(json.dumps(fields).encode(), "x"), tmp_path / "x.mid")
        except InputError:
            refused += 1
    assert refused > 20
