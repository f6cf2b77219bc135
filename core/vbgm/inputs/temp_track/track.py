"""From a file to what is heard in it.

1. The track is cut into passages, and those that hold no music are set aside.
2. Each passage gives odds on every tempo and grouping of beats, and on every key: a linear model
   of its evidence, fitted by `vbgm.lab.listening.fit`.
3. The passages vote, so a track that changes is heard as what it is for longest.
4. Those that agree with the vote give the exact tempo, and how the beat divides.
"""

import json
from functools import cache
from pathlib import Path

import numpy as np

from vbgm.cue.temp_track import TempTrack
from vbgm.inputs.temp_track import feel, pulse
from vbgm.inputs.temp_track.energy import energy_curve
from vbgm.inputs.temp_track.excerpt import Excerpt, passages
from vbgm.inputs.temp_track.frames import PITCH_RATE, Frames, read_frames
from vbgm.media.file import MediaFile
from vbgm.music.harmony import Key
from vbgm.music.metre import COMMON_TIME, METRES, TICKS_PER_BEAT
from vbgm.support.arrays import Floats
from vbgm.support.errors import InputError

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
# Two bars at a middling tempo.
MIN_SECONDS = 4.0
# Under -80 dBFS is dither, and a level that varies by less than this share is a test tone or hum.
SILENT_POWER, MIN_POWER_SPREAD = 1e-8, 0.05
# A passage has a pulse if its clarity, times the square root of its seconds, is over this. Speech
# and noise reached 0.17.
MIN_CLARITY = 0.4
# Music in free time has no pulse, but its pitches lie on a scale. Four seconds of speech reached
# 0.21. It needs this many notes, or this long, to be more than a beep or a bell.
MIN_TONALITY, MIN_FREE_NOTES, MIN_FREE_SECONDS = 0.3, 3, 12.0
# A passage has a key if its pitches are both this harmonic and this tonal: unpitched drums reached
# a harmonicity of 0.05, and a voice over them lies on no scale.
KEY_HARMONICITY, KEY_TONALITY = 0.06, 0.1
# Pure tones have no overtones, but lie on a scale better than drums do by chance, which was 0.49.
PURE_TONALITY = 0.52
# Beats in twos get this, divided by the passage's seconds, added to their log odds.
DUPLE_MARGIN_SECONDS = 20.0
# Of a tempo and its half, the one nearer a walking pace is the safer to compose at. This many log
# odds for an octave from it cost nothing in cross-validation, and keep a bare loop from half time.
WALKING_BPM, WALKING_PULL = 115.0, 3.0
# Passages agree on a tempo within 2.5%, and partly agree on its half or double.
AGREEING_OCTAVES, DOUBLE_AGREEMENT = 0.036, 0.7


def listen(file: MediaFile) -> TempTrack:
    """Hears a sound file, or a video's own sound.

    Music in free time is given the tempo nearest to its pace, in straight 4/4. Percussion alone
    has no key.

    Raises:
        InputError: It cannot be read, or it holds no music.
    """
    frames = read_frames(file)
    found = passages(_sounding(frames, file.name))
    pulsed = [passage for passage in found if _has_pulse(passage)]
    tonal = [each for each in found if each.tonality > MIN_TONALITY and _has_key(each)]
    free = any(
        each.note_count >= MIN_FREE_NOTES or each.seconds >= MIN_FREE_SECONDS for each in tonal
    )
    if not (pulsed or free):
        raise InputError(
            f"no music was heard in {file.name}: it has no steady pulse; "
            "give a longer piece of the music, without speech"
        )
    felt_bpm, grouping, shape = _beat(pulsed or tonal)
    metre = "3/4" if pulsed and grouping == "triple" else COMMON_TIME
    swing = feel.swing_of(shape) if pulsed else (0.0, 1)
    if pulsed and grouping == "ternary" and feel.is_compound(shape):
        metre, swing = "6/8", (0.0, 1)
    tempo_bpm = round(felt_bpm * METRES[metre].beat_ticks / TICKS_PER_BEAT, 1)
    pitched = tonal or [*filter(_has_key, pulsed)]
    key = _key(pitched) if pitched else None
    return TempTrack(frames.seconds, tempo_bpm, key, metre, *swing, energy_curve(frames))


def _sounding(frames: Frames, name: str) -> Frames:
    """Without the silence at either end."""
    heard = np.flatnonzero(frames.powers > SILENT_POWER)
    if not len(heard):
        raise InputError(f"{name} is silent")
    if heard[-1] + 1 - heard[0] < MIN_SECONDS * PITCH_RATE:
        raise InputError(f"{name} has under {MIN_SECONDS:g} s of sound, too little to hear a pulse")
    low, high = np.quantile(frames.powers[heard], [0.05, 0.95])
    if high - low < MIN_POWER_SPREAD * high:
        raise InputError(f"no music was heard in {name}: it is one steady sound")
    return frames.part(heard[0], heard[-1] + 1)


@cache
def _weights(name: str) -> Floats:
    return np.array(json.loads(WEIGHTS_FILE.read_bytes())[name])


def _odds(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max())
    return np.asarray(odds / odds.sum())


def _tempo_odds(passage: Excerpt) -> Floats:
    """Shape (tempos, groupings)."""
    scores = pulse.tempo_evidence(passage.repetition) @ _weights("tempo")
    scores[:, pulse.GROUPINGS.index("duple")] += DUPLE_MARGIN_SECONDS / passage.seconds
    return _odds(scores - WALKING_PULL * np.log2(pulse.FELT_BPM / WALKING_BPM)[:, None] ** 2)


def _has_pulse(passage: Excerpt) -> bool:
    felt_bpm = pulse.FELT_BPM[_tempo_odds(passage).max(axis=1).argmax()]
    _, clarity = pulse.refined(passage.repetition, felt_bpm)
    return bool(clarity * passage.seconds**0.5 > MIN_CLARITY)


def _has_key(passage: Excerpt) -> bool:
    harmonic = passage.harmonicity > KEY_HARMONICITY and passage.tonality > KEY_TONALITY
    return harmonic or passage.tonality > PURE_TONALITY


def _beat(music: list[Excerpt]) -> tuple[float, str, Floats]:
    """The tempo of the felt beat, its grouping, and the onsets through one beat."""
    odds = np.array([_tempo_odds(passage) for passage in music])
    octaves = np.abs(np.log2(pulse.FELT_BPM[:, None] / pulse.FELT_BPM))
    # Nearer tempos count for more, so that the vote peaks on a tempo and not beside it.
    nearness = np.maximum(1 - ((octaves - octaves.round()) / AGREEING_OCTAVES) ** 2, 0)
    nearness *= DOUBLE_AGREEMENT ** octaves.round()
    votes = nearness @ odds.sum(axis=0)
    step, grouping = np.unravel_index(votes.argmax(), votes.shape)
    support = odds[:, :, grouping] @ nearness[step]
    agreeing = [music[each] for each in np.flatnonzero(support >= support.max() / 4)]
    voted_bpm = float(pulse.FELT_BPM[step])
    tempos = [pulse.refined(passage.repetition, voted_bpm)[0] for passage in agreeing]
    shapes = [feel.beat_shape(p.accents, bpm) for p, bpm in zip(agreeing, tempos, strict=True)]
    return float(np.median(tempos)), pulse.GROUPINGS[grouping], np.mean(shapes, axis=0)


def _key(music: list[Excerpt]) -> Key:
    votes = np.sum([_odds(passage.key_evidence @ _weights("key")) for passage in music], axis=0)
    tonic, minor = divmod(int(votes.argmax()), 2)
    return Key(tonic, bool(minor))
