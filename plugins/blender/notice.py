"""Whether the music still matches the edit."""

import json
from typing import Any

from . import records, strips
from .clips import digest
from .edit import hull
from .reading import read_edit
from .scenes import markers_in
from .stretches import Edit
from .versions import content_start, frames_of


def keys_of(edit: Edit) -> dict[str, str]:
    """By what the user calls each part of an edit, a name that changes when that part does."""
    markers = digest(markers_in(edit))
    return {"picture": edit.picture_key, "markers": markers, "sound": edit.sound_key}


def span_now(scene: Any, strip: Any) -> range:
    """The frames that a strip's music is for, as the edit stands."""
    facts = records.facts_of(scene, strip)
    if facts["whole_range"]:
        return range(scene.frame_start, scene.frame_end + 1)
    start, names = round(content_start(strip)), json.loads(facts["shots"])
    old = range(start, start + facts["frames"])
    shots = [each for each in scene.sequence_editor.strips_all if not strips.is_music(each)]
    # The second half of a split strip has a new name, but is still under the music.
    named = [frames_of(each) for each in shots if each.name in names]
    under = [each for each in map(frames_of, shots) if each.start in old and each.stop <= old.stop]
    span = hull([*named, *under]) if named else old
    return range(max(span.start, 0), span.stop)


def differences(scene: Any, strip: Any) -> list[str]:
    """What has changed since a strip's music was made. Nothing, where that is not known."""
    then = json.loads(records.facts_of(scene, strip)["keys_of_edit"])
    if not then:
        return []
    if not (span := span_now(scene, strip)):
        return ["picture"]
    now = keys_of(read_edit(scene, span, evaluates=False))
    changed = [name for name in now if now[name] != then.get(name)]
    return changed or ["position"] * (round(content_start(strip)) != span.start)


def playing_takes(scene: Any) -> list[Any]:
    """A strip of each take that plays: first a selected one, then one under the playhead."""
    if not scene.sequence_editor:
        return []
    music = strips.music_in(scene.sequence_editor, strips.ALL_FRAMES)
    music.sort(key=lambda s: (not s.select, scene.frame_current not in frames_of(s)))
    firsts: dict[object, Any] = {}
    for strip in music:
        firsts.setdefault(strips.cue_of_strip(strip), strip)
    return list(firsts.values())


def notice(scene: Any) -> str:
    """What to tell the user; empty while the music matches."""
    changed = dict.fromkeys(name for s in playing_takes(scene) for name in differences(scene, s))
    return f"The music no longer matches the edit ({', '.join(changed)})" if changed else ""
