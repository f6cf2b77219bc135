import math
import tracemalloc
from itertools import pairwise

import numpy as np
import pyloudnorm
import pytest

from vbgm.audio.kits.layouts import TOMS, kit_pieces
from vbgm.audio.kits.player import KitPlayer, kit_player, ring_seconds
from vbgm.styles.sounds import SOUNDS

RATE = 48_000
KICK, SNARE, CLOSED_HAT, PEDAL_HAT, OPEN_HAT, CRASH, RIDE = 36, 38, 42, 44, 46, 49, 51
GENERAL_MIDI = range(35, 82)


@pytest.fixture(scope="module", params=[s.name for s in SOUNDS.values() if s.playing == "kit"])
def name(request):
    return request.param


def hit(name, pitch, velocity=100, held=math.inf, variant=0):
    return kit_player(name).play(pitch, velocity, held, variant)


def perform(name, hits, seconds):
    sound = np.zeros((2, (seconds + 4) * RATE))
    rings = ring_seconds(*zip(*hits, strict=True))
    for variant, ((onset, pitch), ring) in enumerate(zip(hits, rings, strict=True)):
        one = hit(name, pitch, 90, ring, variant)
        sound[:, round(onset * RATE) :][:, : one.shape[1]] += one
    return sound[:, : seconds * RATE]


def energy_db(sound):
    return 10 * np.log10(np.square(sound, dtype=float).sum() + 1e-20)


def spectrum(sound):
    powers = (np.abs(np.fft.rfft(sound, 4 * RATE)) ** 2).sum(axis=0)
    return np.arange(len(powers)) / 4, powers / powers.sum()


def test_every_drum_is_a_clean_hit_that_follows_velocity(name):
    for pitch in GENERAL_MIDI:
        sound = hit(name, pitch)
        hz, shares = spectrum(sound)
        assert sound.dtype == np.float32
        assert 0.02 < np.abs(sound).max() < 1, pitch
        assert shares[hz < 25].sum() < 0.02, pitch
        assert shares[hz > 20_000].sum() < 0.001, pitch
        assert not sound[:, [0, -1]].any(), pitch
        assert np.abs(sound[:, 1]).max() < 0.05 * np.abs(sound).max(), pitch
        assert np.abs(sound[:, -48:]).max() < 0.001 * np.abs(sound).max(), pitch
        assert energy_db(sound) - energy_db(hit(name, pitch, 40)) > 8, pitch


def test_a_plain_beat_is_as_loud_in_every_kit_and_is_centred_but_not_mono(name):
    hats = [(step / 4, CLOSED_HAT) for step in range(32)]
    sound = perform(name, hats + [(beat / 2, (KICK, SNARE)[beat % 2]) for beat in range(16)], 8)
    assert pyloudnorm.Meter(RATE).integrated_loudness(sound.T) == pytest.approx(-24, abs=0.7)
    assert energy_db(sound[0]) == pytest.approx(energy_db(sound[1]), abs=1)
    assert -35 < energy_db(sound[0] - sound[1]) - energy_db(sound[0] + sound[1]) < -10


def test_the_drums_lie_where_a_listener_expects_them(name):
    def median_hz(pitch):
        hz, shares = spectrum(hit(name, pitch))
        return hz[np.searchsorted(np.cumsum(shares), 0.5)]

    assert 40 < median_hz(KICK) < 110
    assert median_hz(SNARE) > 150
    assert min(median_hz(pitch) for pitch in (CLOSED_HAT, OPEN_HAT, CRASH, RIDE)) > 1500
    rings = [spectrum(hit(name, pitch)[:, RATE // 10 :]) for pitch in TOMS]
    assert all(low < high for low, high in pairwise(shares.argmax() for _, shares in rings))
    assert energy_db(hit(name, CRASH)[:, RATE // 2 :]) > energy_db(hit(name, CRASH)) - 20


@pytest.mark.parametrize("pitch", [KICK, SNARE, CLOSED_HAT, RIDE])
def test_a_drum_that_keeps_time_speaks_on_the_beat(name, pitch):
    powers = np.square(hit(name, pitch)[:, : RATE // 10]).sum(axis=0).reshape(20, -1).sum(axis=1)
    assert powers[:3].max() > powers.max() / 3


@pytest.mark.parametrize("pitch", [KICK, SNARE, CLOSED_HAT, 45, CRASH, RIDE])
def test_a_soft_hit_is_darker(name, pitch):
    hz, hard = spectrum(hit(name, pitch, 120))
    top = hz > hz[np.searchsorted(np.cumsum(hard), 0.999)]
    assert spectrum(hit(name, pitch, 40))[1][top].sum() < 0.6 * hard[top].sum()


@pytest.mark.parametrize("pitch", [KICK, SNARE, CLOSED_HAT, RIDE])
def test_repeated_hits_differ_by_more_than_level_but_not_by_an_accent(name, pitch):
    hits = [hit(name, pitch, variant=variant) for variant in (-7, 0, 1, 2, 3, 2**70)]
    shapes = [sound / np.linalg.norm(sound) for sound in hits]
    assert np.median([energy_db(a - b) for a, b in pairwise(shapes)]) > -40
    assert np.ptp([energy_db(sound) for sound in hits]) < 2


def test_a_hit_is_the_same_whatever_was_played_before(name):
    fresh = KitPlayer(kit_pieces(name)).play(SNARE, 77, math.inf, 5)
    hit(name, SNARE, 77, 0.01, 5)[:] = 0
    assert np.array_equal(hit(name, SNARE, 77, variant=5), fresh)


@pytest.mark.parametrize("closer", [CLOSED_HAT, PEDAL_HAT])
def test_closing_the_hi_hat_stops_it(name, closer):
    assert energy_db(perform(name, [(0, OPEN_HAT)], 1)[:, RATE // 7 :]) > -30
    closed = perform(name, [(0, OPEN_HAT), (0.1, closer)], 1)
    alone = hit(name, closer, 90, variant=1)
    closed[:, RATE // 10 :][:, : alone.shape[1]] -= alone
    assert energy_db(closed[:, RATE // 7 :]) < -90


@pytest.mark.parametrize("held", [0, 0.004, 0.05, 0.123])
def test_a_choke_makes_no_click(name, held):
    # A click would show as treble, of which a low tom has next to none.
    whole, choked = hit(name, 41), hit(name, 41, held=held)
    assert choked.shape[1] < (held + 0.05) * RATE
    assert not choked[:, -1].any()
    corners = np.abs(np.diff(np.pad(choked, [(0, 0), (0, 9)]), 2))[:, -len(choked[0]) // 4 :]
    natural = np.abs(np.diff(whole, 2))[:, : choked.shape[1]][:, -len(choked[0]) // 4 :]
    assert corners.max() < 1.1 * natural.max() + 1e-5


def test_only_a_drums_own_group_chokes_it():
    onsets, pitches = [0, 0, 0.25, 0.5, 0.5, 2], [OPEN_HAT, CRASH, SNARE, CLOSED_HAT, 81, 80]
    assert ring_seconds(onsets, pitches) == [0.5, math.inf, math.inf, math.inf, 1.5, math.inf]
    assert ring_seconds([], []) == []


def test_hats_struck_together_both_sound_until_the_next():
    assert ring_seconds([1, 0, 0], [PEDAL_HAT, OPEN_HAT, CLOSED_HAT]) == [math.inf, 1, 1]


def test_a_ride_rings_under_a_few_later_strokes():
    assert ring_seconds(range(6), [RIDE] * 6) == [4, 4] + [math.inf] * 4


@pytest.mark.parametrize("pitch", [0, 34, 82, 127])
def test_a_pitch_outside_general_midi_is_silent(name, pitch):
    assert not hit(name, pitch).any()


def test_playing_every_drum_keeps_memory_bounded():
    player = KitPlayer(kit_pieces("acoustic-kit"))
    tracemalloc.start()
    for pitch in GENERAL_MIDI:
        player.play(pitch, 100, math.inf, 0)
    kept_bytes, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept_bytes < 23_000_000
