"""A cue as a music21 score."""

from collections.abc import Iterable, Iterator, Sequence
from typing import cast

from music21 import layout, stream
from music21.bar import Barline
from music21.base import Music21Object
from music21.instrument import Instrument, instrumentFromMidiProgram
from music21.metadata import Metadata
from music21.style import TextStyle
from music21.text import TextBox

from vbgm.cue.parts import role_of, title_of
from vbgm.cue.plan import CUT_WEIGHT
from vbgm.cue.score import Cue, Track
from vbgm.cue.sheet import CueSheet
from vbgm.export.midi import DRUM_CHANNEL
from vbgm.export.notation import marks
from vbgm.export.notation.grid import Grid, grid_of
from vbgm.export.notation.measures import Frame, measures_of
from vbgm.export.notation.staves import staves_of
from vbgm.export.notation.values import BEAT
from vbgm.export.report import headline

# A band's score order, with the short names. A part that is not listed goes above them.
_BAND = {
    "lead": "Ld.",
    "strings": "Str.",
    "guitar": "Gtr.",
    "piano": "Pno.",
    "bass": "Bs.",
    "drums": "Dr.",
}
# A4, with staves small enough for a whole band to fit it twice.
PAGE_MM, MARGIN_MM, STAFF_MM = (210, 297), 14, 5.0
_STAFF_TENTHS = 40


def build_score(cue: Cue, title: str) -> stream.Score:
    """The full score, at concert pitch."""
    order = {name: index for index, name in enumerate(_BAND)}
    grid = grid_of(cue)
    tracks = sorted(grid.tracks, key=lambda track: order.get(role_of(track.name), -1))
    frame = Frame(cue.sheet, grid, _accents(cue.sheet, grid))
    score = stream.Score()
    score.insert(0, Metadata(title=title))
    for element in _page(title, marks.plain_text(headline(cue))):
        score.insert(0, element)
    channels = (channel for channel in range(16) if channel != DRUM_CHANNEL)
    for number, track in enumerate(tracks, 1):
        staves = [measures_of(s, i, frame) for i, s in enumerate(staves_of(track, grid))]
        if number == 1:
            _place(_system_marks(cue, grid), staves[0], grid)
        _place(marks.dynamic_marks(track, cue.sheet), staves[0], grid)
        if track.percussive:
            _place(marks.drum_names(track), staves[0], grid)
        parts = []
        for measures in staves:
            _draw_barlines(measures, cue, grid)
            part = stream.PartStaff() if len(staves) > 1 else stream.Part()
            for pulses, measure in zip(grid.bars.bar_pulses, measures, strict=False):
                part.coreInsert(pulses / BEAT, measure)
            part.coreElementsChanged()
            score.insert(0, part)
            parts.append(part)
        channel = DRUM_CHANNEL if track.percussive else next(channels)
        for part in parts:
            # Without one, a second staff gets music21's default, and MuseScore sees changes.
            part.insert(0, _instrument(track, f"P{number}", channel))
        if len(parts) > 1:
            score.insert(0, layout.StaffGroup(parts, symbol="brace", barTogether=True))
    return score


def _accents(sheet: CueSheet, grid: Grid) -> set[int]:
    tempo_map = sheet.tempo_map
    return {
        tempo_map.place_pulses(bar, accent.tick)
        if accent.exact_seconds is None
        else grid.place(tempo_map.pulses_at(accent.exact_seconds))
        for bar, plan in enumerate(sheet.bars)
        for accent in plan.accents
        if accent.forced and accent.weight >= CUT_WEIGHT
    }


def _system_marks(cue: Cue, grid: Grid) -> list[marks.Mark]:
    found = [
        *marks.tempo_marks(grid),
        *marks.rehearsal_marks(cue.sheet),
        *marks.hit_points(cue, grid),
    ]
    if not all(track.percussive for track in cue.score.tracks):
        found += marks.chord_symbols(cue.sheet)
    if cue.brief.loop:
        # A repeat sign would make a notation program play the cue twice.
        found.append((grid.bars.bar_pulses[-2], marks.small_text("then loop to bar 1")))
    return found


def _place(found: Iterable[marks.Mark], measures: Sequence[stream.Measure], grid: Grid) -> None:
    for pulses, mark in found:
        bar = grid.bar_at(pulses)
        measures[bar].insert((pulses - grid.bars.bar_pulses[bar]) / BEAT, mark)


def _draw_barlines(measures: Sequence[stream.Measure], cue: Cue, grid: Grid) -> None:
    for pulses in marks.section_starts(cue.sheet):
        if pulses:
            measures[grid.bar_at(pulses) - 1].rightBarline = Barline("double")
    measures[-1].rightBarline = Barline("double" if cue.brief.loop else "final")


def _instrument(track: Track, part_id: str, channel: int) -> Instrument:
    # music21's own class for a program may transpose, so it only lends its name.
    sound = instrumentFromMidiProgram(track.program).instrumentName
    player = Instrument("Drumset" if track.percussive else sound)
    player.partId, player.instrumentId = part_id, f"{part_id}-I"
    player.partName = title_of(track.name)
    player.partAbbreviation = _BAND.get(track.name, player.partName)
    player.midiProgram, player.midiChannel = track.program, channel
    return player


def _page(title: str, credit: str) -> Iterator[Music21Object]:
    width, height, margin = (round(mm * _STAFF_TENTHS / STAFF_MM) for mm in (*PAGE_MM, MARGIN_MM))
    page = layout.PageLayout(
        pageWidth=width,
        pageHeight=height,
        leftMargin=margin,
        rightMargin=margin,
        topMargin=margin,
        bottomMargin=margin,
    )
    yield layout.ScoreLayout(
        scalingMillimeters=STAFF_MM, scalingTenths=_STAFF_TENTHS, pageLayout=page
    )
    # MuseScore tells a title from a composer's line by their places alone.
    for words, points, x, y, side, edge in (
        (title, 20, width // 2, height - margin, "center", "top"),
        (credit, 9, width - margin, height - 2 * margin, "right", "bottom"),
    ):
        box = TextBox(words, x=x, y=y)
        style = cast(TextStyle, box.style)
        style.fontSize, style.alignVertical = points, edge
        style.alignHorizontal = style.justify = side
        yield box
