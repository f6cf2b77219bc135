"""Every pitched instrument, under its name in `vbgm.styles.sounds`.

The numbers here are voicing, set by comparing spectrograms with real notes' and by the judge.
"""

from dataclasses import replace

from vbgm.audio.instruments import synths
from vbgm.audio.instruments.amplifier import driven_guitar
from vbgm.audio.instruments.held import Wind, choir, short_strings, string_section
from vbgm.audio.instruments.struck import Struck
from vbgm.audio.instruments.tone import Instrument

_GRAND = Struck(
    "piano", (1500, 14_000), (0.5, 1.5), tilt=0, width=0.7, scatter=0.9, stretch_cents=6
)
# A strip of felt before the hammers takes the top off, and leaves more of their thud.
_FELT = replace(_GRAND, corners_hz=(400, 2200), corner_order=1.5, tilt=0.3, knock_db=1)
_NYLON = Struck("nylon-guitar", (900, 9000), (0.6, 0.9), tilt=0.6, knock_db=-6, width=0.4)
_STEEL = Struck("steel-guitar", (1300, 14_000), (0.5, 0.4), tilt=0.6, knock_db=-6, width=0.5)
# A pickup hears the same strings through its coil's low-pass, and hardly hears the body.
_CLEAN = replace(_STEEL, corners_hz=(1100, 4500), corner_order=1.8, knock_db=-16, width=0.3)
# A palm on the bridge damps them, and the treble most.
_MUTED = replace(_CLEAN, corners_hz=(800, 7000), least_decay=(6, 7), tilt=1.3, knock_db=-9)
_UKULELE = Struck("ukulele", (1200, 12_000), (2.5, 1.2), tilt=0.6, knock_db=-5, width=0.4)
_CLAVINET = Struck("clavinet", (900, 9000), (1.5, 0.8), knock_db=-10, width=0.25)
_SLAP = Struck("slap-bass", (250, 6000), (1.2, 3), knock_db=-7)
_ELECTRIC_BASS = Struck("electric-bass", (200, 2200), (0.9, 4), knock_db=-7)
_UPRIGHT = Struck("upright-bass", (200, 4000), (0.9, 4), knock_db=-6)
_PIZZICATO = Struck("pizzicato", (700, 9000), (2.2, 4), knock_db=-3, width=0.55, players_cents=9)
_HARP = Struck("harp", (700, 8000), (0.6, 0.8), knock_db=-3, width=0.6)
_VIBRAPHONE = Struck("vibraphone", (700, 8000), tilt=0.8, width=0.4)
_MARIMBA = Struck("marimba", (700, 9000), (2, 3), width=0.4)
_MUSIC_BOX = Struck("music-box", (1500, 14_000), (1, 0.4), width=0.4)
_GLOCKENSPIEL = Struck("glockenspiel", (1500, 14_000), (1.5, 0.5), width=0.4)
_FLUTE = Wind("flute", (700, 14_000), vibrato_cents=9, tremolo=0.14, chiff_db=12)
_HORN = Wind("horn", (400, 4500), vibrato_cents=3, tremolo=0.03, chiff_db=6, others=0.4)
_BRASS = Wind("brass", (600, 14_000), 3, 0.03, chiff_db=3, others=0.6, speaks_seconds=0.03)
_LOW_BRASS = Wind("trombone", (250, 7000), 2, 0.03, chiff_db=3, others=0.6, speaks_seconds=0.06)

# Attacks, in seconds at the lowest velocity and at the highest.
_PLUCK, _MALLET = (0.004, 0.0015), (0.003, 0.001)
# A section's tone changes little with force, and takes the longest to play, so it has two layers.
_SECTION_LAYERS = (48, 88)

INSTRUMENTS = {
    "grand-piano": Instrument(_GRAND, (21, 108), _PLUCK, 0.35),
    "felt-piano": Instrument(_FELT, (21, 108), (0.009, 0.004), 0.45),
    "electric-piano": Instrument(synths.electric_piano, (28, 100), _PLUCK, 0.22),
    "clavinet": Instrument(_CLAVINET, (36, 86), _MALLET, 0.06),
    "organ": Instrument(synths.organ, (36, 96), (0.008, 0.004), 0.08),
    "nylon-guitar": Instrument(_NYLON, (40, 88), _PLUCK, 0.25),
    "steel-guitar": Instrument(_STEEL, (40, 88), _PLUCK, 0.25),
    "clean-guitar": Instrument(_CLEAN, (40, 88), _PLUCK, 0.18),
    "muted-guitar": Instrument(_MUTED, (40, 86), _MALLET, 0.09),
    "ukulele": Instrument(_UKULELE, (55, 86), _PLUCK, 0.2),
    "driven-guitar": Instrument(driven_guitar, (36, 88), _PLUCK, 0.12),
    "electric-bass": Instrument(_ELECTRIC_BASS, (28, 60), (0.006, 0.002), 0.1, takes=3),
    "slap-bass": Instrument(_SLAP, (28, 60), _PLUCK, 0.07),
    "upright-bass": Instrument(_UPRIGHT, (28, 60), (0.008, 0.003), 0.16, takes=3),
    "synth-bass": Instrument(synths.synth_bass, (24, 60), (0.005, 0.002), 0.08, takes=3),
    "sub-bass": Instrument(synths.sub_bass, (24, 60), (0.012, 0.005), 0.12, takes=3),
    "808-bass": Instrument(synths.bass_808, (24, 60), _PLUCK, 0.14),
    "short-strings": Instrument(short_strings, (36, 91), (0.03, 0.008), 0.2, _SECTION_LAYERS),
    "string-section": Instrument(
        string_section, (28, 96), (0.35, 0.02), 0.6, _SECTION_LAYERS, takes=1
    ),
    "pizzicato": Instrument(_PIZZICATO, (28, 91), (0.009, 0.004), 0.6, takes=3),
    "warm-pad": Instrument(synths.warm_pad, (36, 96), (0.45, 0.12), 1.0, takes=1),
    "bright-pad": Instrument(synths.bright_pad, (36, 96), (0.12, 0.02), 0.5, takes=1),
    "glass-pad": Instrument(synths.glass_pad, (36, 96), (0.35, 0.08), 1.3, takes=1),
    "dark-pad": Instrument(synths.dark_pad, (28, 84), (0.55, 0.16), 1.2, takes=1),
    "choir": Instrument(choir, (43, 86), (0.3, 0.07), 0.7, _SECTION_LAYERS, takes=1),
    "glockenspiel": Instrument(_GLOCKENSPIEL, (60, 100), _MALLET, 1.0),
    "vibraphone": Instrument(_VIBRAPHONE, (48, 96), _MALLET, 0.6),
    "marimba": Instrument(_MARIMBA, (40, 96), _MALLET, 0.9),
    "music-box": Instrument(_MUSIC_BOX, (56, 100), _MALLET, 1.4),
    "harp": Instrument(_HARP, (28, 100), _PLUCK, 1.4),
    "flute": Instrument(_FLUTE, (60, 96), (0.05, 0.012), 0.18),
    "soft-horn": Instrument(_HORN, (38, 77), (0.06, 0.015), 0.25),
    "brass-section": Instrument(_BRASS, (46, 86), (0.04, 0.008), 0.12),
    "low-brass": Instrument(_LOW_BRASS, (28, 70), (0.08, 0.015), 0.3),
    "synth-pluck": Instrument(synths.synth_pluck, (48, 96), _PLUCK, 0.45),
    "square-lead": Instrument(synths.square_lead, (48, 96), (0.012, 0.003), 0.25),
    "saw-lead": Instrument(synths.saw_lead, (48, 96), (0.012, 0.003), 0.25),
}
