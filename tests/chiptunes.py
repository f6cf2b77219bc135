"""Small pieces in NES-MDB's form, whose grid is known though their files do not hold it."""

import numpy as np
from mido import Message, MetaMessage

from songs import note_events, song_tracks, write_midi

FRAME = 735
NOISES = {36: 3, 38: 7}


def write_nesmdb(path, voices, controls=()):
    """Notes are (frame, frames, pitch, volume); controls are (voice, frame, number, value)."""
    tracks = []
    for index, (name, notes) in enumerate(voices.items()):
        channel = 9 if name == "no" else index
        timed = [(round(at * FRAME), round(frames * FRAME), *rest) for at, frames, *rest in notes]
        changes = [
            (
                round(frame * FRAME),
                Message("control_change", channel=channel, control=number, value=value),
            )
            for voice, frame, number, value in controls
            if voice == name
        ]
        tracks.append(
            [(0, MetaMessage("track_name", name=name)), *changes, *note_events(timed, channel)]
        )
    return write_midi(path, tracks, 22050)


def piece_voices(seed, *, frames_per_tick=7, bars=12, first_frame=13):
    """The test songs' notes as a driver would time them. P2 breaks the chords in its own way."""
    drums, bass, piano, tune = (track[3] for track in song_tracks(seed, tonic=seed % 5, bars=bars))
    rng = np.random.default_rng(seed)
    broken = [
        (piano[3 * bar][0] + tick, 1, piano[3 * bar + rng.integers(3)][2] + 12)
        for bar in range(bars)
        for tick in (0, 2, 4, 7, 8, 10, 12, 14)
    ]
    noise = [(tick, 0.5, NOISES[pitch]) for tick, _, pitch in drums]
    return {
        name: [
            (
                round(first_frame + tick * frames_per_tick),
                ticks * frames_per_tick - 1,
                pitch,
                volume,
            )
            for tick, ticks, pitch in notes
        ]
        for name, notes, volume in (
            ("p1", tune, 10),
            ("p2", broken, 7),
            ("tr", bass, 1),
            ("no", noise, 9),
        )
    }


def write_games(folder):
    """Six games of two pieces, with ``labels.csv``. Racing games are fast, and puzzles slow."""
    rows = ["path,genre,group"]
    for game, name in enumerate(("Hop", "Hop2", "Zip", "Maze", "RoadRun", "Blocks")):
        for piece in range(2):
            path = folder / f"{game:03}_{name}_{piece:02}_{piece + 1:02}Stage.mid"
            write_nesmdb(path, piece_voices(2 * game + piece, frames_per_tick=(9, 5)[game % 2]))
            rows.append(f"{path.name},{('Puzzle', 'Racing')[game % 2]},{name}")
    (folder / "labels.csv").write_text("\n".join(rows))
    return folder
