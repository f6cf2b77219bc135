"""The ways in which programs give our export back, each as a reading of the file's times."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto

from vbgm.cue.score import Cue, Track
from vbgm.exporting.notation.bars import nearest
from vbgm.exporting.notation.grid import Grid
from vbgm.exporting.notation.musicxml import ORIGIN_PREFIX
from vbgm.exporting.notation.names import staff_name
from vbgm.exporting.notation.staves import staves_of
from vbgm.exporting.notation.values import SIXTEENTH, THIRTY_SECOND
from vbgm.music.midi import MidiPiece, players_of
from vbgm.revision.edits.own_notes import Exported, ExportedPart, FileNote, Lane, count_recognised
from vbgm.support.arrays import Floats

# A notation program's MIDI lets a note go up to this share of its length early.
GATE_SHARE = 0.12
# Programs round a tuplet's notes to whole divisions, and each has its own idea of a swing's ratio.
_TUPLET_PULSES, _SWING_PULSES = 6, 20
# A notation program may write a swung eighth this far from where it is played. A sixteenth is more.
_REQUANTISED_PULSES = 175
# Enough to tell where a file starts.
_OPENING_NOTES = 300

_Clock = Callable[[Floats], list[float]]


class Route(Enum):
    """What the user opened, and what they saved."""

    MIDI = auto()
    SCORE = auto()
    SCORE_AS_MIDI = auto()
    MIDI_AS_SCORE = auto()


@dataclass(frozen=True)
class Reading:
    """A file's notes on the cue's pulses, beside what we exported."""

    route: Route
    lanes: list[Lane]
    parts: Mapping[str, ExportedPart]
    step_pulses: float
    """An onset is the same if it is less than this far off."""
    counts: list[Counter[str]]
    """How many of each lane's notes each part knows."""
    share: float
    """Of the pitched notes, in the file or the cue, whichever has fewer, those that are known."""


def readings(cue: Cue, piece: MidiPiece, grid: Grid) -> Iterator[Reading]:
    """Ways to read a file, plainest first. The last allows for a count-in or a trimmed start."""
    page = {
        track.name: ExportedPart(track, _on_the_page(track, grid)) for track in cue.score.tracks
    }
    played = {track.name: ExportedPart(track, _in_midi(track)) for track in cue.score.tracks}
    names = {track.name for track in piece.tracks}
    if not piece.notated:
        found = _midi_readings(cue, piece, grid, page, played)
    elif piece.origin.startswith(ORIGIN_PREFIX) or names & {*map(staff_name, cue.score.tracks)}:
        found = iter([_reading(Route.SCORE, piece, _by_beats, page, _TUPLET_PULSES)])
    else:
        found = iter([_reading(Route.MIDI_AS_SCORE, piece, _by_beats, played, _REQUANTISED_PULSES)])
    yield (first := next(found))
    yield from found
    if shift := _shift(first):
        step = max(first.step_pulses, 2 * piece.step_pulses)
        yield _reading(
            first.route, piece, lambda pulses: _by_beats(pulses - shift), first.parts, step
        )


def _midi_readings(
    cue: Cue,
    piece: MidiPiece,
    grid: Grid,
    page: Mapping[str, ExportedPart],
    played: Mapping[str, ExportedPart],
) -> Iterator[Reading]:
    tempo_map, step = cue.sheet.tempo_map, max(piece.step_pulses, 1)

    def by_seconds(pulses: Floats) -> list[float]:
        return list(map(tempo_map.pulses_at, piece.tempos.seconds(pulses).tolist()))

    def unswung(pulses: Floats) -> list[float]:
        """MuseScore plays the sixteenths among swung eighths straight."""
        return [
            at if abs(at - nearest(at, SIXTEENTH)) <= step else grid.bars.straight(at)
            for at in pulses.tolist()
        ]

    kept = _reading(Route.MIDI, piece, _by_beats, played, step)
    engraved = [_reading(Route.SCORE_AS_MIDI, piece, _by_beats, page, step + 1)]
    if any(bar.swing for bar in tempo_map.played):
        engraved.append(_reading(Route.SCORE_AS_MIDI, piece, unswung, page, _SWING_PULSES))
    likest = max(engraved, key=lambda reading: reading.share)
    if _is_gated(likest, step) and not _keeps_velocities(kept):
        # MuseScore 4 plays chord symbols, on a second channel of the top staff's track.
        own = [at for at, lane in enumerate(likest.lanes) if not lane.second_channel]
        lanes, counts = [likest.lanes[at] for at in own], [likest.counts[at] for at in own]
        yield replace(likest, lanes=lanes, counts=counts)
        return
    yield kept
    # A DAW may flatten the tempo map, and keep each note's time.
    quickest = max(bar.bpm for bar in tempo_map.played) / piece.tempos.bpm.min()
    yield _reading(Route.MIDI, piece, by_seconds, played, step * quickest + 0.5)
    # With every note quantised and given another velocity, only the page still knows them.
    yield replace(kept, counts=likest.counts, share=likest.share)


def _is_gated(reading: Reading, file_step_pulses: float) -> bool:
    """Whether most notes end just before their written ends, and not where they are played to."""
    gated = known = 0
    for lane, count in zip(reading.lanes, reading.counts, strict=True):
        part = reading.parts[count.most_common(1)[0][0]]
        for note in lane.notes:
            for own in part.near(note.onset, reading.step_pulses):
                if own.pitch == note.pitch and not lane.is_drum:
                    most = GATE_SHARE * (own.end - own.onset) + reading.step_pulses
                    moved = abs(own.notes[0].end_pulses - note.end) >= file_step_pulses
                    known += 1
                    gated += moved and 0 < own.end - note.end < most
    return gated > 0.6 * known


def _keeps_velocities(reading: Reading) -> bool:
    """A notation program plays a score's dynamics, and a DAW the velocities that it was given."""
    own = {(n.pitch, n.velocity) for part in reading.parts.values() for n in part.track.notes}
    alike = [(note.pitch, note.velocity) in own for lane in reading.lanes for note in lane.notes]
    return sum(alike) > 0.9 * len(alike)


def _by_beats(pulses: Floats) -> list[float]:
    return list(pulses.tolist())


def _in_midi(track: Track) -> list[Exported]:
    """Where notes of one pitch overlap, a reader gives the first release to the first struck."""
    ends = defaultdict(list)
    for note in sorted(track.notes, key=lambda note: -note.end_pulses):
        ends[note.pitch].append(note.end_pulses)
    return [Exported(n.onset_pulses, ends[n.pitch].pop(), n.pitch, (n,)) for n in track.notes]


def _on_the_page(track: Track, grid: Grid) -> list[Exported]:
    return [
        Exported(
            stroke.start, stroke.end, pitch, tuple(n for n in stroke.notes if n.pitch == pitch)
        )
        for staff in staves_of(track, grid)
        for voice in staff.voices
        for stroke in voice
        for pitch in stroke.pitches
    ]


def _reading(
    route: Route, piece: MidiPiece, clock: _Clock, parts: Mapping[str, ExportedPart], step: float
) -> Reading:
    """Drums are left out of the share if there are other parts, as any two backbeats are alike."""
    lanes, sources = [], set()
    for tracks in players_of(piece):
        notes: list[FileNote] = []
        for track in tracks:
            velocities = (
                track.velocities.tolist() if route is Route.MIDI else [None] * len(track.pitches)
            )
            times = clock(track.onset_pulses), clock(track.end_pulses)
            notes += map(FileNote, *times, track.pitches.tolist(), velocities)
        first = tracks[0]
        lanes.append(
            Lane(
                first.name,
                first.is_drum,
                first.channel,
                first.program,
                notes,
                first.source in sources,
            )
        )
        sources.add(first.source)
    counts = [count_recognised(lane, parts, step) for lane in lanes]
    pairs = list(zip(lanes, counts, strict=True))
    telling = [(lane, count) for lane, count in pairs if not lane.is_drum] or pairs
    known = sum(max(count.values()) for _, count in telling)
    drums = telling[0][0].is_drum
    own = sum(len(part.exported) for part in parts.values() if part.track.percussive == drums)
    fewer = min(sum(len(lane.notes) for lane, _ in telling), own)
    return Reading(route, lanes, parts, step, counts, min(known / max(fewer, 1), 1))


def _shift(reading: Reading) -> float:
    """How much later than the cue's the file's first notes come."""
    own = sorted(each for part in reading.parts.values() for each in part.exported)
    notes = sorted((note for lane in reading.lanes for note in lane.notes), key=lambda n: n.onset)
    gaps = Counter(
        round((note.onset - each.onset) / THIRTY_SECOND) * THIRTY_SECOND
        for note in notes[:_OPENING_NOTES]
        for each in own[:_OPENING_NOTES]
        if note.pitch == each.pitch and note.velocity in (None, each.notes[0].velocity)
    )
    return max(gaps, key=gaps.__getitem__, default=0)
