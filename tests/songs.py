"""Small songs whose key, chords and parts are known."""

import numpy as np
from mido import Message, MetaMessage, MidiFile, MidiTrack

MAJOR = [(0, 4, 7), (5, 9, 12), (7, 11, 14), (0, 4, 7)]
MINOR = [(0, 3, 7), (5, 8, 12), (7, 10, 14), (0, 3, 7)]


def song_tracks(seed, *, tonic=0, minor=False, bars=16, late_ticks=0):
    """(name, program, is_drum, notes) for I IV V I, with notes as (tick, ticks, pitch)."""
    rng = np.random.default_rng(seed)
    scale = (0, 2, 3, 5, 7, 8, 10) if minor else (0, 2, 4, 5, 7, 9, 11)
    drums, bass, piano, tune, degree = [], [], [], [], 3
    for bar in range(bars):
        start, chord = 16 * bar + late_ticks, (MINOR if minor else MAJOR)[bar % 4]
        drums += [(start + tick, 1, 38 if tick % 8 else 36) for tick in range(0, 16, 4)]
        bass += [(start + tick, 7, 36 + tonic + chord[0]) for tick in (0, 8)]
        piano += [(start, 15, 52 + 8 + tonic + pitch - 12) for pitch in chord]
        for tick in range(0, 16, 4):
            degree = int(np.clip(degree + rng.choice([-1, 1]), 0, 6))
            tune.append((start + tick, 3, 72 + tonic + scale[degree]))
    return [
        ("Drums", 0, True, drums),
        ("Bass", 33, False, bass),
        ("Piano", 0, False, piano),
        ("Melody", 73, False, tune),
    ]


def write_midi(path, tracks, resolution=480):
    """Each track is a list of (time, message), in any order."""
    midi = MidiFile(ticks_per_beat=resolution, charset="utf-8")
    for events in tracks:
        midi.tracks.append(track := MidiTrack())
        now = 0
        for time, message in sorted(events, key=lambda e: (e[0], e[1].type == "note_on")):
            message.time, now = time - now, time
            track.append(message)
    path.parent.mkdir(parents=True, exist_ok=True)
    midi.save(path)
    return path


def note_events(notes, channel=0):
    """Notes are (time, duration, pitch, velocity)."""
    return [
        (int(time), Message(kind, channel=channel, note=int(pitch), velocity=int(velocity)))
        for start, duration, pitch, velocity in notes
        for time, kind in ((start, "note_on"), (start + duration, "note_off"))
    ]


def write_midi_song(path, tracks, metas=()):
    """`metas` are (time, message), at 120 to the tick."""
    written = [list(metas)]
    for index, (name, program, is_drum, notes) in enumerate(tracks):
        channel = 9 if is_drum else index % 9
        timed = [(round(tick * 120), round(ticks * 120), pitch, 90) for tick, ticks, pitch in notes]
        setup = (
            MetaMessage("track_name", name=name),
            Message("program_change", channel=channel, program=program),
        )
        written.append([*((0, message) for message in setup), *note_events(timed, channel)])
    return write_midi(path, written)


def write_corpus(folder):
    """Eight artists with a song each, and labels in ``labels.csv``."""
    rows = ["path,genre,group"]
    for artist in range(8):
        tracks = song_tracks(artist, tonic=artist % 4, minor=artist % 3 == 0, bars=24)
        write_midi_song(folder / f"artist {artist}" / "song.mid", tracks)
        rows.append(f"artist {artist}/song.mid,{('Pop', 'Rock')[artist % 2]},artist {artist}")
    (folder / "labels.csv").write_text("\n".join(rows))
    return folder
