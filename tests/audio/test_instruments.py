"""Every pitched instrument, judged by measuring the audio that it plays."""

import subprocess
import sys
import tracemalloc
import zlib

import numpy as np
import pyloudnorm
import pytest
from scipy import signal

from vbgm.audio.chip.hardware import Chip
from vbgm.audio.chip.voice_log import VoiceLog
from vbgm.audio.instruments import player as player_module
from vbgm.audio.instruments.catalogue import INSTRUMENTS
from vbgm.audio.instruments.noise import Hiss, Knock
from vbgm.audio.instruments.player import note_player
from vbgm.styles.sounds import SOUNDS

RATE = 48_000
every_instrument = pytest.mark.parametrize("name", INSTRUMENTS)
SUSTAINED = [name for name in INSTRUMENTS if SOUNDS[name].playing == "held"]


def hertz_of(pitch):
    return 440 * 2 ** ((pitch - 69) / 12)


def across(name, step):
    low, high = INSTRUMENTS[name].pitches
    return [*range(low, high, step), high]


def middle(name):
    return sum(INSTRUMENTS[name].pitches) // 2


def spectrum(audio, window="blackman"):
    size = 1 << audio.shape[1].bit_length()
    taper = signal.get_window(window, audio.shape[1]).astype(np.float32)
    powers = np.abs(np.fft.rfft(audio * taper, size)) ** 2
    return np.fft.rfftfreq(size, 1 / RATE), powers.sum(axis=0)


def cents_off(audio, pitch):
    """How far the lowest partial is from the pitch. The search knows nothing of that pitch."""
    hertz, powers = spectrum(audio)
    lowest = hertz[np.argmax((powers > powers.max() / 10**3.6) & (hertz > 20))]
    near = (hertz > lowest * 0.97) & (hertz < lowest * 1.25 + 5)
    return 1200 * np.log2(np.average(hertz[near], weights=powers[near]) / hertz_of(pitch))


def lufs(audio):
    return pyloudnorm.Meter(RATE, block_size=0.5).integrated_loudness(
        audio[:, : RATE // 2].T.astype(float)
    )


def treble_db(audio, reference):
    """The share of its power that is well above the reference's mean frequency."""
    hertz, powers = spectrum(audio[:, : RATE // 4], ("tukey", 0.1))
    mean_hz = np.average(hertz, weights=spectrum(reference[:, : RATE // 4], ("tukey", 0.1))[1])
    return 10 * np.log10(powers[hertz > 1.5 * mean_hz].sum() / powers.sum())


def click_db(audio):
    """The peak above 21 kHz, where no instrument has a partial, against the note's own peak."""
    above = signal.sosfilt(
        signal.ellip(8, 1, 110, 21_000, "high", fs=RATE, output="sos"),
        np.pad(audio, ((0, 0), (0, 99))),
    )
    return 20 * np.log10(np.abs(above).max() / np.abs(audio).max())


def test_every_pitched_sound_has_an_instrument():
    assert set(INSTRUMENTS) == {n for n, s in SOUNDS.items() if s.playing not in ("kit", "chip")}


@every_instrument
def test_every_note_of_the_range_is_within_ten_cents(name):
    player = note_player(name)
    errors = {
        pitch: cents_off(player.play(pitch, 50 + pitch % 3 * 30, 1, pitch)[:, 2400:RATE], pitch)
        for pitch in across(name, 1)
    }
    # A piano's bottom strings hardly sound their fundamental, so the octave may be found instead.
    errors.update({p: cents - 1200 for p, cents in errors.items() if p < 28 and cents > 600})
    assert {pitch: round(cents) for pitch, cents in errors.items() if abs(cents) > 10} == {}


@pytest.mark.parametrize(
    ("voice", "duty", "pitches"),
    [
        *(("p1", duty, range(33, 109)) for duty in range(3)),
        ("tr", 0, range(21, 97)),
    ],
)
def test_the_chip_is_within_ten_cents(voice, duty, pitches):
    errors = {}
    for pitch in pitches:
        log = VoiceLog(np.zeros(1), np.array([pitch]), np.array([12]), np.array([duty]))
        errors[pitch] = cents_off(
            Chip({voice: log}, RATE, tempered=True).render(4800, RATE // 2), pitch
        )
    assert {pitch: round(cents) for pitch, cents in errors.items() if abs(cents) > 10} == {}


def test_the_pitch_measure_notices_a_mistuning_and_a_wrong_octave():
    audio = note_player("saw-lead").play(60, 90, 1, 0)
    assert cents_off(audio, 60.2) == pytest.approx(-20, abs=3)
    assert cents_off(audio, 72) == pytest.approx(-1200, abs=3)


@every_instrument
def test_a_soft_note_is_quieter_and_darker(name):
    player = note_player(name)
    for pitch in (middle(name) - 9, middle(name), middle(name) + 7):
        soft, hard = (player.play(pitch, velocity, 0.5, 0) for velocity in (40, 100))
        assert lufs(hard) - lufs(soft) >= 8
        assert treble_db(soft, hard) < treble_db(hard, hard) - 2


@every_instrument
def test_instruments_are_equally_loud_and_even_across_their_range(name):
    player = note_player(name)
    levels = {pitch: lufs(player.play(pitch, 90, 0.5, 0)) for pitch in across(name, 2)}
    central = [level for pitch, level in levels.items() if abs(pitch - middle(name)) < 7]
    assert np.mean(central) == pytest.approx(-26, abs=1.5)
    assert np.abs(np.diff(list(levels.values()))).max() < 4
    assert max(levels.values()) - min(levels.values()) < 8


@every_instrument
def test_notes_stay_near_the_middle_and_survive_being_played_in_mono(name):
    player = note_player(name)
    for pitch in across(name, 5):
        note = player.play(pitch, 90, 0.5, pitch)
        left, right, both = 20 * np.log10([note[0].std(), note[-1].std(), note.mean(axis=0).std()])
        assert abs(left - right) < 5, pitch
        assert both > (left + right) / 2 - 3, pitch


@every_instrument
def test_repeated_notes_differ_in_more_than_level(name):
    player = note_player(name)

    def likeness(variants):
        notes = [player.play(middle(name), 90, 0.3, variant).ravel() for variant in variants]
        return np.diag(np.corrcoef(notes), 1).max()

    assert likeness(range(-1, 4)) < 0.999
    # These share a take, and are still no copies of each other.
    assert likeness((1, 7, 13)) < 0.999_999


@every_instrument
def test_no_note_clicks_at_its_edges_or_inside(name):
    player = note_player(name)
    low, high = INSTRUMENTS[name].pitches
    for pitch, velocity, seconds in ((low, 127, 1.2), (middle(name), 60, 0.01), (high, 100, 0.6)):
        note = player.play(pitch, velocity, seconds, 1)
        assert not note[:, [0, -1]].any()
        assert click_db(note) < -60


def test_the_click_measure_notices_one_lost_sample():
    note = note_player("warm-pad").play(60, 90, 1, 0)
    assert click_db(np.delete(note, 24_000 + np.abs(np.diff(note[0, 24_000:])).argmax(), 1)) > -60


@every_instrument
def test_the_highest_notes_do_not_alias(name, monkeypatch):
    """A partial over half the sample rate would fold to above 20 kHz, or under the note."""
    # Noise belongs under the note, and would hide what is looked for there.
    for noise in (Knock, Hiss):
        monkeypatch.setattr(noise, "add_to", lambda *_: None)
    player = note_player(name)
    for pitch in (INSTRUMENTS[name].pitches[1], 110, 115, 121, 127):
        hertz, powers = spectrum(player.play(pitch, 127, 0.6, 0)[:, : RATE // 2])
        stray = (hertz > 20_000) | (hertz < 0.85 * hertz_of(pitch))
        assert powers[stray].max() < powers.max() / 10**6, pitch


@every_instrument
def test_any_note_at_all_is_finite_and_of_modest_size(name):
    player, chance = note_player(name), np.random.default_rng(1)
    for pitch in (0, 127, *chance.integers(128, size=8).tolist()):
        variant = int(chance.integers(-(2**62), 2**62))
        note = player.play(pitch, int(chance.integers(1, 128)), chance.uniform(0, 0.2), variant)
        assert note.dtype == np.float32
        assert len(note) in (1, 2)
        assert 0 < np.abs(note).max() < 1


@pytest.mark.parametrize("name", SUSTAINED)
def test_a_held_note_sustains_and_does_not_loop(name):
    note = note_player(name).play(middle(name), 90, 22, 0)[0, 2 * RATE : 22 * RATE]
    seconds = 10 * np.log10(np.mean(note.reshape(20, -1) ** 2, axis=1))
    assert np.ptp(seconds) < 6
    envelope = np.abs(note).reshape(-1, 2400).mean(axis=1)
    assert max(np.corrcoef(envelope[:-lag], envelope[lag:])[0, 1] for lag in range(10, 200)) < 0.99


def test_a_struck_note_ends_when_it_has_died_away():
    note = note_player("marimba").play(72, 90, 600, 0)
    assert note.shape[1] < 5 * RATE


def test_a_hard_string_accent_speaks_at_once_and_a_soft_note_swells():
    def early_db(velocity):
        note = note_player("string-section").play(67, velocity, 1, 0)
        return 10 * np.log10(np.mean(note[:, 960:2400] ** 2) / np.mean(note[:, 19_200:RATE] ** 2))

    assert early_db(120) > -4
    assert early_db(40) < -12


@pytest.mark.parametrize("name", ["grand-piano", "string-section", "flute"])
def test_a_note_does_not_depend_on_what_was_played_or_dropped_before(name, monkeypatch):
    notes = [(60 + n % 11, 30 + 9 * n, 0.2 + n % 4 * 0.5, n) for n in range(10)] * 2
    alone = [note_player(name).play(*note) for note in notes]
    monkeypatch.setattr(player_module, "CACHE_BYTES", 2_000_000)
    player = note_player(name)
    for note, expected in zip(notes[::-1], alone[::-1], strict=True):
        played = player.play(*note)
        np.testing.assert_array_equal(played, expected)
        played[:] = 0


def test_another_process_plays_the_same_note_without_scipy():
    script = (
        "import sys, zlib; from vbgm.audio.instruments.player import note_player;"
        "print(zlib.crc32(note_player('harp').play(60, 90, 1, 3)), 'scipy' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.split() == [str(zlib.crc32(note_player("harp").play(60, 90, 1, 3))), "False"]


def test_a_player_holds_about_25_megabytes_at_most():
    note_player("string-section").play(60, 90, 1, 0)
    tracemalloc.start()
    player = note_player("string-section")
    for pitch in range(40, 80):
        player.play(pitch, 90, 3, 0)
    held_bytes = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held_bytes < 26_000_000
