import numpy as np
import pretty_midi
import pyloudnorm
import pytest

import vbgm
from desk import cents_off, plan_for
from listening import RATE, read_sound
from vbgm import pipeline
from vbgm.audio.chip.hardware import Chip, noise_sequences, step_rate_hz
from vbgm.audio.chip.voice_log import VoiceLog
from vbgm.audio.render import render
from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import Brief
from vbgm.cue.parts import NOISE_DRUMS
from vbgm.exporting.files import write_files
from vbgm.support.progress import no_progress


def held(pitch, volume=15, timbre=2):
    columns = ([pitch, 0], [volume, 0], [timbre] * 2)
    return VoiceLog(np.array([-1.0, 3.0]), *map(np.array, columns))


def harmonics(voice, pitch, **settings):
    """The amplitude of each harmonic from the first, and of the loudest thing that is none."""
    sound = Chip({voice: held(pitch, **settings)}, RATE).render(0, RATE)[0]
    spectrum = np.abs(np.fft.rfft(sound * np.kaiser(RATE, 14)))
    hertz = float(step_rate_hz(voice, np.array(pitch))) / (32 if voice == "tr" else 8)
    levels = []
    for centre in np.rint(np.arange(0, RATE / 2, hertz)).astype(int):
        near = spectrum[max(centre - 7, 0) : centre + 8]
        levels.append(np.linalg.norm(near))
        near[:] = 0
    return np.array(levels[1:]) / levels[1], spectrum.max() / levels[1]


@pytest.mark.parametrize(("timbre", "missing"), [(0, 8), (1, 4), (2, 2), (3, 4)])
def test_each_duty_cycle_lacks_its_own_harmonics(timbre, missing):
    levels, _ = harmonics("p1", 57, timbre=timbre)
    assert levels[missing - 1] < 1e-3 < levels[: missing - 1].min()


def test_the_triangle_has_the_harmonics_of_its_32_steps():
    levels, _ = harmonics("tr", 57)
    assert levels[2] == pytest.approx(1 / 9, rel=0.1)
    assert levels[[30, 32]] == pytest.approx([1 / 31, 1 / 33], rel=0.15)


@pytest.mark.parametrize(("voice", "pitch"), [("p1", 69), ("p1", 100), ("tr", 86)])
def test_nothing_aliases(voice, pitch):
    assert 20 * np.log10(harmonics(voice, pitch, timbre=0)[1]) < -60


def test_the_noise_comes_round_after_32767_steps_or_93():
    long, short = noise_sequences()
    assert long.sum() == 2**14 - 1
    assert np.array_equal(short[93:], short[:-93])
    assert not np.array_equal(short[31:], short[:-31])


def test_two_pulses_press_each_other_down_as_in_the_chips_mixer():
    one, both = (
        Chip({voice: held(57) for voice in voices}, RATE).render(0, RATE).std()
        for voices in (["p1"], ["p1", "p2"])
    )
    assert both / one == pytest.approx((8128 / 15 + 100) / (8128 / 30 + 100), rel=1e-3)


def test_a_stretch_is_the_same_wherever_rendering_starts():
    chip = Chip({"p1": held(70), "tr": held(45), "no": held(12, timbre=0)}, RATE)
    np.testing.assert_allclose(chip.render(0, 9000)[:, 5000:], chip.render(5000, 4000), atol=1e-4)


@pytest.fixture(scope="module")
def loop(tmp_path_factory):
    cue = pipeline.score(Analysis(12.0), Brief(model="nes", genre="platformers", loop=True, seed=2))
    return write_files(
        cue,
        tmp_path_factory.mktemp("loop"),
        ("mid", "wav", "stems"),
        video=None,
        thumbnails=(),
        soundfont=None,
        progress=no_progress,
        pieces={},
        title="",
    )[0]


def test_a_chiptune_has_a_cues_length_and_loudness_and_its_stems_sum_to_it(loop):
    mix = read_sound(loop[".wav"])
    assert mix.shape == (2, 12 * RATE)
    assert pyloudnorm.Meter(RATE).integrated_loudness(mix.T) == pytest.approx(-16, abs=0.5)
    stems = [read_sound(loop[f".stem-{voice}.wav"]) for voice in ("p1", "p2", "tr", "no")]
    assert np.abs(sum(stems) - mix).max() < 2e-4
    assert min(stem.std() for stem in stems) > 0.03 * mix.std()


@pytest.mark.parametrize("seed", range(3))
def test_the_triangle_does_not_click_where_the_loop_joins(seed, tmp_path):
    # Alone, since a drum on the first beat presses the triangle's level down in the chip's mixer.
    vbgm.score(duration=4, model="nes", instruments=["tr"], loop=True, seed=seed, output=tmp_path)
    sound = read_sound(tmp_path / "music.wav")[0]
    assert abs(sound[0] - sound[-1]) < 0.1 * np.abs(sound).max()


def test_a_chiptunes_midi_suits_a_general_midi_synthesiser(loop):
    parts = {part.name: part for part in pretty_midi.PrettyMIDI(str(loop[".mid"])).instruments}
    assert parts["NO"].is_drum
    assert {note.pitch for note in parts["NO"].notes} <= set(NOISE_DRUMS)
    assert [
        pretty_midi.program_to_instrument_class(parts[v].program) for v in ("P1", "P2", "TR")
    ] == [
        "Synth Lead",
        "Synth Lead",
        "Bass",
    ]


@pytest.mark.parametrize(
    ("sound", "pitches"), [("pulse-25", range(24, 109, 7)), ("triangle", range(24, 97, 6))]
)
def test_the_chip_plays_its_notes_within_10_cents(sound, pitches):
    notes = [(at / 2, 0.5, pitch, 100) for at, pitch in enumerate(pitches)]
    halves = np.split(render(plan_for(sound, notes, len(notes) / 2)), len(notes), axis=1)
    assert max(map(abs, map(cents_off, halves, pitches))) < 10


@pytest.mark.parametrize(("sound", "missing"), [("pulse-50", 2), ("pulse-25", 4), ("pulse-12", 8)])
def test_a_tracks_sound_is_its_duty_cycle(sound, missing):
    mono = render(plan_for(sound, [(0, 2, 57, 100)], 2))[0, RATE // 2 :][:RATE]
    spectrum = np.abs(np.fft.rfft(mono * np.hanning(RATE)))
    levels = spectrum[110:][: 8 * 220].reshape(8, -1).max(axis=1)
    assert levels[missing - 1] < 0.01 * levels[: missing - 1].min()
