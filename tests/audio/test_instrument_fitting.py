"""The fitting of instruments, on notes whose answers are known, and the tables that it wrote."""

import shutil

import numpy as np
import pytest

from vbgm.audio.instruments.tables import FOLDER
from vbgm.lab.sounds.fitting import SOURCES, FontPreset, fit
from vbgm.lab.sounds.held import fit_held
from vbgm.lab.sounds.recording import SOUNDFONT
from vbgm.lab.sounds.struck import fit_struck

SECONDS = np.arange(182_400) / 48_000


def notes_of(hertz, envelopes):
    """One velocity of one channel, over faint noise."""
    note = (envelopes * np.sin(2 * np.pi * np.outer(hertz, SECONDS))).sum(axis=0)
    noise = np.random.default_rng(0).normal(0, 1e-5, len(note))
    return (note + noise).astype(np.float32)[None, None]


def test_a_stiff_string_gives_back_its_partials_and_both_stages_of_its_decay():
    numbers = np.arange(1, 13)
    ratios = numbers * np.sqrt((1 + 4e-4 * numbers**2) / (1 + 4e-4))
    envelope = 0.25 * np.exp(-0.8 * SECONDS) + 0.75 * np.exp(-5.6 * SECONDS)
    row = fit_struck(notes_of(222 * ratios, envelope / numbers[:, None]), 220, bar=False)
    assert row["ratios"][:12] == pytest.approx(ratios, rel=1e-3)
    assert row["levels_db"][0, :12] == pytest.approx(-20 * np.log10(numbers), abs=1)
    assert row["levels_db"][0, 12:].max() < -60
    assert row["slow_decays"][:12] == pytest.approx(0.8, rel=0.15)
    assert row["fast_decays"][:12] == pytest.approx(5.6, rel=0.15)


def test_a_bar_gives_back_partials_that_are_not_harmonics():
    ratios = np.array([1, 3.93, 9.6])
    row = fit_struck(notes_of(440 * ratios, np.exp(-np.outer([2, 5, 9], SECONDS))), 440, bar=True)
    assert row["ratios"][row["levels_db"][0] > -20] == pytest.approx(ratios, rel=2e-3)


def test_a_held_note_gives_back_its_harmonics_and_how_soon_they_speak():
    numbers, rises = np.arange(1, 5), np.array([0.02, 0.04, 0.06, 0.08])
    envelopes = (1 - np.exp(-SECONDS / rises[:, None])) / numbers[:, None]
    row = fit_held(notes_of(440 * numbers, envelopes), 440)
    assert row["levels_db"][0, :4] == pytest.approx(-20 * np.log10(numbers), abs=0.2)
    assert row["rise_seconds"][:4] == pytest.approx(rises, abs=0.008)


def test_each_source_has_a_finite_table_with_its_pitches():
    assert {path.stem for path in FOLDER.iterdir()} == set(SOURCES)
    for name, source in SOURCES.items():
        with np.load(FOLDER / f"{name}.npz") as stored:
            assert stored["pitches"].tolist() == list(source.pitches)
            assert all(np.isfinite(table).all() for table in stored.values())


@pytest.mark.skipif(
    not (shutil.which("fluidsynth") and SOUNDFONT.exists()),
    reason="needs fluidsynth and musescore-general-soundfont-lossless",
)
def test_the_shipped_piano_is_what_the_script_fits():
    fitted = fit(FontPreset(0, range(60, 61)), SOUNDFONT)
    with np.load(FOLDER / "piano.npz") as stored:
        shipped = stored["levels_db"][stored["pitches"] == 60]
    assert fitted["levels_db"][..., :8] == pytest.approx(shipped[..., :8], abs=1.5)
