"""The key of a stretch of sound, from its pitch classes and the chords that they make."""

import numpy as np

from vbgm.inputs.temp_track.frames import STEPS_PER_SEMITONE, Frames
from vbgm.music.harmony import CHORD_COUNT, chord_tones
from vbgm.support.arrays import Floats

# Chords are named over this many frames, about a beat.
CHORD_FRAMES = 5
# The larger this is, the more of each moment goes to its one best chord.
CHORD_SHARPNESS = 20.0
# What a chord gains from its root in the bass: enough to settle a tie between two that overlap.
ROOT_IN_BASS = 0.2
# A pitch class with this share of the power is played. A lone note's third strongest had 3%.
NOTE_SHARE = 0.07


def tuning(frames: Frames) -> complex:
    """The mean place of the pitches within a semitone, as a point on a circle.

    Its angle is how far the music is from A = 440 Hz. Its length is near 0 if the pitches lie on no
    scale, as those of speech, noise and drums do.
    """
    weights = frames.pitches[:, 1].reshape(-1, STEPS_PER_SEMITONE).sum(axis=0, dtype=float)
    turns = np.exp(2j * np.pi * np.arange(STEPS_PER_SEMITONE) / STEPS_PER_SEMITONE)
    return complex(weights @ turns / (weights.sum() + 1e-9))


def harmonicity(frames: Frames) -> float:
    """How much more of its pitches sound a fifth apart than nearly so, as a share of them all.

    A note's overtones have that fifth and so has a chord, but a drum's or a cymbal's do not.
    """
    pitches, fifth = frames.pitches.sum(axis=1, dtype=float), 7 * STEPS_PER_SEMITONE
    unison, exact, *near = (
        np.vdot(pitches, np.roll(pitches, steps, axis=1))
        for steps in (0, fifth, fifth - 3, fifth - 2, fifth + 2, fifth + 3)
    )
    return float((exact - np.mean(near)) / (unison + 1e-9))


def note_count(classes: Floats) -> int:
    """How many pitch classes stand out in `chroma`."""
    powers = (classes**2).sum(axis=(0, 1))
    return int((powers > NOTE_SHARE * powers.sum()).sum())


def chroma(frames: Frames, semitones_sharp: float) -> Floats:
    """The weight of each pitch class, from C. Shape (frames, registers, 12)."""
    steps = np.arange(12 * STEPS_PER_SEMITONE) / STEPS_PER_SEMITONE - semitones_sharp
    distances = np.abs((steps[:, None] - np.arange(12) + 6) % 12 - 6)
    return np.asarray(frames.pitches @ np.maximum(1 - distances / 0.5, 0))


def key_evidence(classes: Floats) -> Floats:
    """What `chroma` says for each tonic. Shape (12, features).

    The features are the roots of the shares, by distance above that tonic, of the bass's and the
    treble's pitch classes and of the major and minor chords.
    """
    beats = np.add.reduceat(classes, np.arange(0, len(classes), CHORD_FRAMES))
    bass, treble = _unit(beats**2).transpose(1, 0, 2)
    triads = np.array([chord_tones(chord) for chord in range(CHORD_COUNT)])
    fits = _unit(beats[:, 1])[:, triads].sum(axis=2) / 3**0.5 + ROOT_IN_BASS * bass[:, triads[:, 0]]
    chords = np.exp(CHORD_SHARPNESS * fits)
    chords /= chords.sum(axis=1, keepdims=True)
    notes = _unit(np.sqrt([bass.sum(axis=0), treble.sum(axis=0)]))
    shares = np.vstack([notes, np.sqrt(chords.mean(axis=0)).reshape(2, 12)])
    return np.stack([np.roll(shares, -tonic, axis=1).ravel() for tonic in range(12)])


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12))
