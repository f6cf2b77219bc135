"""How well beats and bars are recovered, on songs whose own grid has been taken away.

python -m benchmarks.grids LAKH

Each song in 4/4 at one tempo is cut to the length of a game's piece, and its times are rounded to
the NES's frames. The truth is the file's own tempo and bar lines, which nobody has checked.
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np

from vbgm.lab.corpus.analysis import find_downbeat
from vbgm.lab.corpus.grid_detection import find_grid
from vbgm.lab.corpus.parts import assign_parts
from vbgm.lab.corpus.song import ONSET, UnusableSongError
from vbgm.lab.corpus.sources import SourceTrack, quantised, read_passages
from vbgm.music.metre import TICKS_PER_BAR, TICKS_PER_BEAT
from vbgm.music.midi import MidiPiece

EXCERPT_SECONDS, FRAMES_PER_SECOND = 45.0, 60.0


def outcomes(path: Path) -> list[str]:
    """What was recovered rightly; nothing for a song that has no known grid."""
    try:
        if any(each.swing_ticks or each.metre != "4/4" for each in read_passages(path)):
            return []
    except UnusableSongError:
        return []
    midi = MidiPiece.read(path)
    metres = {(change.numerator, change.denominator) for change in midi.metres}
    if len(set(midi.tempos.bpm)) != 1 or metres != {(4, 4)}:
        return []
    beat_seconds = 60 / midi.tempos.bpm[0]
    start = min(track.onset_seconds[0] for track in midi.tracks)
    voices = []
    for track in midi.tracks:
        lengths = track.end_seconds - track.onset_seconds
        notes = np.column_stack([track.onset_seconds, lengths, track.pitches, track.velocities])
        notes[:, :2] = np.rint((notes[:, :2] - [start, 0]) * FRAMES_PER_SECOND) / FRAMES_PER_SECOND
        if len(notes := notes[notes[:, ONSET] < EXCERPT_SECONDS]):
            voices.append((track, notes.astype(float)))
    try:
        grid = find_grid([notes for _, notes in voices])
    except UnusableSongError as reason:
        return ["songs", f"dropped: {reason}"]

    found = ["songs", "given a grid"]
    octaves = np.log2(grid.tempo_bpm * beat_seconds / 60)
    if abs(octaves - round(octaves)) > 0.01:
        return found
    found.append("  tempo right, or half or double")
    if round(octaves):
        return found
    found.append("  tempo right")
    tracks = assign_parts(
        [
            SourceTrack(t.name, t.program, t.is_drum, quantised(grid.in_ticks(notes), 0))
            for t, notes in voices
        ]
    )
    downbeat = find_downbeat(tracks, TICKS_PER_BAR, TICKS_PER_BEAT) if tracks else 0
    true_tick = round((start + grid.first_tick_seconds) / grid.tick_seconds) + downbeat
    found += ["    and beats right"] * (true_tick % TICKS_PER_BEAT == 0)
    return found + ["    and bar lines right"] * (true_tick % TICKS_PER_BAR == 0)


def main() -> None:
    """Print the counts."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("songs", type=Path)
    parser.add_argument("--every", type=int, default=5, help="use one file in this many")
    options = parser.parse_args()
    paths = sorted(options.songs.rglob("*.mid"))[:: options.every]
    counts = Counter(outcome for path in paths for outcome in outcomes(path))
    for outcome, count in counts.most_common():
        print(f"{outcome:<36}{count:5} {count / counts['songs']:5.0%}")


if __name__ == "__main__":
    main()
