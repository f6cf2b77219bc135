"""Cues in earlier formats: 1, which releases 0.1.0 and 0.2.0 wrote, and 2, from 0.3.0.

Format 2 only adds fields, and most of them default to what format 1 meant. The exceptions are the
cue's one scene, and a track's controllers, which format 1 left export to make up.

Format 3 says which of a brief's fields are open, and has no bar's `likeness`. Its chords are
read by a wider grammar, which gives some of format 2's texts another meaning.
"""

import re
from dataclasses import replace

from vbgm.cue.brief import DEFAULTS
from vbgm.cue.plan import Closeness
from vbgm.cue.score import Cue, Score, Track
from vbgm.cue.sheet import CueSheet
from vbgm.music.chords import Chart
from vbgm.music.harmony import Key
from vbgm.music.notes import EXPRESSION, PAN, REVERB, VOLUME, Control
from vbgm.v1 import cue_pb2

# A bar that shares this much with the one that it reprises varies it.
_VARIED_OVERLAP = 0.5
# Each part's volume, pan and reverb.
_MIX = {
    "drums": (108, 64, 15),
    "bass": (104, 64, 3),
    "piano": (91, 45, 32),
    "guitar": (86, 86, 25),
    "strings": (73, 56, 51),
    "lead": (104, 70, 38),
    "no": (100, 64, 0),
    "tr": (108, 64, 0),
    "p2": (65, 64, 0),
    "p1": (82, 64, 0),
}
_OTHER_MIX = (96, 64, 25)
# The closing chord's expression, at each twelfth of the way to the end.
_RING_OUT = (125, 118, 106, 90, 73, 56, 40, 27, 17, 10, 6)
# Where format 2 read a symbol in a way of its own, and the plain spelling of what it took it for.
_RESPELLINGS = (
    (r"[()]", ""),
    (r"(?i:major|maj)(?=/|$)|M(?=/|$)", ""),
    (r"(?<=.)M(?=\d)", "maj"),
    (r"(?<=[^/])[A-Z]", lambda capital: capital[0].lower()),
    (r"(?<![^/])[a-g]", lambda note: note[0].upper()),
    (r"7\+", "7#5"),
)


def to_format_3(message: cue_pb2.Cue) -> None:
    """Change a cue of format 1 or 2, as it was read, where format 3 says a thing another way."""
    # These formats cannot tell a default that the user typed. `Brief` keeps only those at theirs.
    message.brief.open_fields[:] = DEFAULTS
    if message.brief.HasField("chords"):
        _keep_chords(message)
    for bar in message.sheet.bars:
        if bar.likeness.reprise >= _VARIED_OVERLAP and bar.HasField("reprise"):
            planned = {own.name for own in bar.part_plans}
            for name in (name for name in bar.parts if name not in planned):
                bar.part_plans.add(name=name, source=bar.reprise, closeness=Closeness.VARIED)


def _keep_chords(message: cue_pb2.Cue) -> None:
    """Format 2 gave no meaning to line breaks, repeat signs, empty bars or a root's case."""
    brief, key = message.brief, Key(message.sheet.key.tonic % 12, message.sheet.key.minor)
    spaced = re.sub(r"[,;]|\s[-\u2013]\s", " ", brief.chords)
    bars = [" ".join(map(_respelled, bar.strip(" :").split())) for bar in spaced.split("|")]
    brief.chords = f"| {' | '.join(filter(None, bars))} |" if "|" in spaced else bars[0]
    if brief.HasField("key"):
        return
    # The cue stays in the key that its chords gave it then. Now a tune's own key would come first,
    # and a blues would be found in another.
    if brief.HasField("tune") and Key.parse(brief.tune.key) != key:
        brief.key = key.symbol
    elif Chart.parse(brief.chords).key != key:
        brief.chords = f"{{key: {key.symbol}}} {brief.chords}"


def _respelled(symbol: str) -> str:
    for pattern, plain in _RESPELLINGS:
        symbol = re.sub(pattern, plain, symbol)
    return symbol


def from_format_1(cue: Cue) -> Cue:
    """The cue with the controllers that its MIDI file had, and with its one scene."""
    brief, sheet = cue.brief, cue.sheet
    whole = replace(
        sheet.scenes[0],
        start_seconds=brief.start_seconds,
        tempo_range_bpm=(brief.tempo_bpm or sheet.tempo_map.base_bpm,) * 2,
        asked=tuple(name for name in ("mood", "instruments", "tempo_bpm") if getattr(brief, name)),
        intensity=brief.intensity,
    )
    tracks = (replace(track, controls=_controls(track, cue.sheet)) for track in cue.score.tracks)
    sheet = replace(sheet, scenes=(whole,), whole=whole)
    return replace(cue, sheet=sheet, score=Score(tuple(tracks)))


def _controls(track: Track, sheet: CueSheet) -> tuple[Control, ...]:
    values = (*_MIX.get(track.name, _OTHER_MIX), 127)
    numbers = (VOLUME, PAN, REVERB, EXPRESSION)
    controls = [Control(0, *pair) for pair in zip(numbers, values, strict=True)]
    if (closing := sheet.closing_seconds) is not None and not track.percussive:
        for step, value in enumerate(_RING_OUT, start=1):
            seconds = closing + step / 12 * (sheet.end_seconds - closing)
            controls.append(Control(int(sheet.tempo_map.pulses_at(seconds)), EXPRESSION, value))
    return tuple(controls)
