"""A cue's notes after the user has edited its MIDI file or its score.

The file is compared with what our own export of the cue holds. A note that is the same there comes
back as the cue's own, with the timing, length and velocity that the file may have lost. Any other
is the user's: as it is played in MIDI, and as it is written, with the cue's swing, in a score.
"""

from dataclasses import replace
from pathlib import Path

from vbgm.cue.score import Cue
from vbgm.exporting.midi import doubling_tracks
from vbgm.exporting.notation.grid import grid_of
from vbgm.exporting.notation.musicxml import ORIGIN_PREFIX, origin_of
from vbgm.music.midi import MidiPiece
from vbgm.music.notes import DOUBLING, Note
from vbgm.revision.edits.merge import merged
from vbgm.revision.edits.own_notes import lanes_by_part, part_named
from vbgm.revision.edits.readings import readings
from vbgm.support.errors import InputError

# The share of a file's notes that must be known. In six pairs of takes, of which three had one key
# and tempo, the other take's reached 26% at most.
MIN_SHARE = 0.4
# The same, for a score that says it is another take's.
MIN_SHARE_OF_OTHER_TAKE = 0.9
# Another reading of the file's times must explain this much more to be preferred to a plainer one.
_BETTER_SHARE = 0.1


def edited_notes(cue: Cue, piece: MidiPiece, path: Path) -> dict[str, list[Note]]:
    """The notes, in order, of each part that the file has a track or a staff for.

    Raises:
        InputError: The file is not this cue's, or holds what the cue has no place for.
    """
    grid, piece = grid_of(cue), _without_doublings(piece, cue)
    if not piece.tracks:
        raise InputError(f"{path} has no notes")
    others = readings(cue, piece, grid)
    reading = next(others)
    while reading.share < 1 - _BETTER_SHARE and (other := next(others, None)):
        reading = other if other.share > reading.share + _BETTER_SHARE else reading
    least = MIN_SHARE_OF_OTHER_TAKE if piece.origin.startswith(ORIGIN_PREFIX) else MIN_SHARE
    if reading.share < least and piece.origin != origin_of(cue):
        raise InputError(
            f"{path} is not this cue's: only {reading.share:.0%} of its notes are;"
            " give the cue that it was exported from"
        )
    edited = {}
    try:
        lanes = lanes_by_part(reading.lanes, reading.counts, reading.parts)
        emptied = {part_named(name, reading.parts) for name in piece.empty_tracks}
        for name in reading.parts.keys() & {*lanes, *emptied}:
            struck = [note for lane in lanes.get(name, ()) for note in lane.notes]
            edited[name] = merged(struck, reading.parts[name], reading, grid, cue.sheet)
    except InputError as reason:
        raise InputError(f"{path}: {reason}") from None
    return edited


def _without_doublings(piece: MidiPiece, cue: Cue) -> MidiPiece:
    """They follow their parts. Each is known by its name, or else by its channel and program."""
    ours = {(channel, track.program) for channel, track in doubling_tracks(cue).items()}
    tracks = (t for t in piece.tracks if DOUBLING not in t.name)
    tracks = (t for t in tracks if piece.notated or (t.channel, t.program) not in ours)
    emptied = (name for name in piece.empty_tracks if DOUBLING not in name)
    return replace(piece, tracks=tuple(tracks), empty_tracks=tuple(emptied))
