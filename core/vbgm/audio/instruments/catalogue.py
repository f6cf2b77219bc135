"""Every pitched instrument, under its name in `vbgm.styles.sounds`."""

from vbgm.audio.instruments import synths
from vbgm.audio.instruments.tone import Instrument

_STRUCK = (0.004, 0.0015)
INSTRUMENTS = {
    **{
        name: Instrument(synths.plucked, (36, 96), _STRUCK, 0.3)
        for name in (
            "grand-piano",
            "felt-piano",
            "nylon-guitar",
            "steel-guitar",
            "clean-guitar",
            "driven-guitar",
            "electric-bass",
            "upright-bass",
            "pizzicato",
            "vibraphone",
            "marimba",
            "music-box",
            "harp",
        )
    },
    "string-section": Instrument(synths.warm_pad, (28, 96), (0.3, 0.03), 0.6, 1, 1.0),
    "flute": Instrument(synths.square_lead, (60, 96), (0.06, 0.03), 0.2),
    "soft-horn": Instrument(synths.dark_pad, (41, 77), (0.08, 0.03), 0.2),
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
