"""Every pitched instrument, under its name in `vbgm.styles.sounds`."""

from vbgm.audio.instruments import synths
from vbgm.audio.instruments.held import Wind, string_section
from vbgm.audio.instruments.struck import Struck
from vbgm.audio.instruments.tone import Instrument

_STRUCK = (0.004, 0.0015)
INSTRUMENTS = {
    "grand-piano": Instrument(
        Struck("piano", (1500, 14_000), tilt=0, width=0.7, scatter=0.9, stretch_cents=6),
        (21, 108),
        _STRUCK,
        0.35,
    ),
    "felt-piano": Instrument(
        Struck(
            "piano", (300, 1600), 1.5, tilt=0.3, knock_db=2, width=0.7, scatter=0.9, stretch_cents=6
        ),
        (21, 108),
        (0.009, 0.004),
        0.45,
    ),
    "nylon-guitar": Instrument(
        Struck(
            "nylon-guitar", (900, 9000), tilt=0.6, least_decay=(0.6, 0.9), knock_db=-6, width=0.4
        ),
        (40, 88),
        _STRUCK,
        0.25,
    ),
    "steel-guitar": Instrument(
        Struck(
            "steel-guitar", (1300, 14_000), tilt=0.6, least_decay=(0.5, 0.4), knock_db=-6, width=0.5
        ),
        (40, 88),
        _STRUCK,
        0.25,
    ),
    "clean-guitar": Instrument(
        Struck(
            "steel-guitar",
            (1100, 4500),
            1.8,
            tilt=0.6,
            least_decay=(0.5, 0.4),
            knock_db=-16,
            width=0.3,
        ),
        (40, 88),
        _STRUCK,
        0.18,
    ),
    "driven-guitar": Instrument(
        Struck(
            "driven-guitar",
            (900, 6000),
            2,
            tilt=0.3,
            least_decay=(0.3, 0.15),
            knock_db=-10,
            width=0.85,
            players_cents=5,
        ),
        (36, 88),
        _STRUCK,
        0.12,
    ),
    "electric-bass": Instrument(
        Struck("electric-bass", (250, 4000), least_decay=(0.5, 2), knock_db=-4),
        (28, 60),
        (0.006, 0.002),
        0.1,
        3,
    ),
    "upright-bass": Instrument(
        Struck("upright-bass", (200, 4000), least_decay=(0.9, 4), knock_db=-6),
        (28, 60),
        (0.008, 0.003),
        0.16,
        3,
    ),
    "pizzicato": Instrument(
        Struck(
            "pizzicato", (700, 9000), least_decay=(2.2, 4), knock_db=-3, width=0.6, players_cents=9
        ),
        (28, 91),
        (0.009, 0.004),
        0.6,
        3,
    ),
    "harp": Instrument(
        Struck("harp", (700, 8000), least_decay=(0.6, 0.8), knock_db=-3, width=0.6),
        (28, 100),
        _STRUCK,
        1.4,
    ),
    "vibraphone": Instrument(
        Struck("vibraphone", (1200, 12_000), tilt=0.6, width=0.4), (48, 96), (0.003, 0.001), 0.6
    ),
    "marimba": Instrument(
        Struck("marimba", (700, 9000), least_decay=(2, 3), width=0.4), (40, 96), (0.003, 0.001), 0.9
    ),
    "music-box": Instrument(
        Struck("music-box", (1500, 14_000), least_decay=(1, 0.4), width=0.4),
        (56, 100),
        (0.002, 0.001),
        1.4,
    ),
    "string-section": Instrument(string_section, (28, 96), (0.35, 0.02), 0.6, 1, 1.0),
    "flute": Instrument(Wind("flute", (900, 12_000), 9, 0.14, 12), (60, 96), (0.05, 0.012), 0.18),
    "soft-horn": Instrument(Wind("horn", (350, 3000), 3, 0.03, 6), (38, 77), (0.06, 0.015), 0.25),
    "electric-piano": Instrument(synths.electric_piano, (28, 100), _STRUCK, 0.22),
    "organ": Instrument(synths.organ, (36, 96), (0.008, 0.004), 0.08),
    "synth-bass": Instrument(synths.synth_bass, (24, 60), (0.005, 0.002), 0.08, 3),
    "sub-bass": Instrument(synths.sub_bass, (24, 60), (0.012, 0.005), 0.12, 3),
    "square-lead": Instrument(synths.square_lead, (48, 96), (0.012, 0.003), 0.25),
    "saw-lead": Instrument(synths.saw_lead, (48, 96), (0.012, 0.003), 0.25),
    "warm-pad": Instrument(synths.warm_pad, (36, 96), (0.45, 0.12), 1.2, 1, 1.0),
    "glass-pad": Instrument(synths.glass_pad, (36, 96), (0.35, 0.08), 1.5, 1, 1.0),
    "dark-pad": Instrument(synths.dark_pad, (28, 84), (0.55, 0.16), 1.4, 1, 1.0),
}
