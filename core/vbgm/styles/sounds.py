"""The sounds that can play a part, and the General MIDI programs that stand for them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Sound:
    """An instrument, as the composer and the MIDI file know it. `vbgm.audio` plays it."""

    name: str
    program: int
    """The nearest in General MIDI, from 0. For a kit, it is the program of the drum channel."""
    playing: str
    """``pedalled``, ``strummed``, ``struck``, ``held`` (it can swell), ``kit`` or ``chip``."""
    stands_for: tuple[int, ...] = ()
    """Other programs to which this is the nearest of our sounds."""

    @property
    def title(self) -> str:
        """Its name as a staff shows it."""
        return self.name.replace("-", " ").capitalize()


SOUNDS = {
    sound.name: sound
    for sound in (
        Sound("grand-piano", 0, "pedalled", (1, 2, 3, 6)),
        Sound("felt-piano", 0, "pedalled"),
        Sound("electric-piano", 4, "pedalled", (5,)),
        Sound("clavinet", 7, "struck"),
        Sound("organ", 16, "held", (*range(17, 24),)),
        Sound("nylon-guitar", 24, "strummed"),
        Sound("steel-guitar", 25, "strummed", (15, *range(104, 108))),
        Sound("clean-guitar", 27, "strummed", (26, 31)),
        Sound("muted-guitar", 28, "strummed"),
        Sound("driven-guitar", 29, "strummed", (30,)),
        Sound("ukulele", 24, "strummed"),
        Sound("electric-bass", 33, "struck", (34, 35)),
        Sound("slap-bass", 36, "struck", (37,)),
        Sound("upright-bass", 32, "struck"),
        Sound("synth-bass", 38, "struck", (87,)),
        Sound("sub-bass", 39, "struck"),
        Sound("808-bass", 39, "struck"),
        Sound("string-section", 48, "held", (*range(40, 45), 49, 110)),
        Sound("short-strings", 48, "struck"),
        Sound("pizzicato", 45, "struck", (47, 55)),
        Sound("warm-pad", 89, "held", (50, 51)),
        Sound("bright-pad", 90, "held"),
        Sound("glass-pad", 92, "held", (88, 93, 94, *range(96, 104))),
        Sound("dark-pad", 95, "held"),
        Sound("choir", 52, "held", (53, 54, 91)),
        Sound("vibraphone", 11, "pedalled", (14,)),
        Sound("marimba", 12, "struck", (13, 108, *range(113, 120))),
        Sound("music-box", 10, "struck", (8, 112)),
        Sound("glockenspiel", 9, "struck"),
        Sound("harp", 46, "pedalled"),
        Sound("flute", 73, "held", (68, 69, 71, 72, *range(74, 80), 109, 111)),
        Sound("soft-horn", 60, "held", (*range(64, 68), 70)),
        Sound("brass-section", 61, "held", (56, 59, 62, 63)),
        Sound("low-brass", 57, "held", (58,)),
        Sound("synth-pluck", 84, "struck"),
        Sound("square-lead", 80, "held", (82, 83, 85)),
        Sound("saw-lead", 81, "held", (86,)),
        Sound("acoustic-kit", 0, "kit"),
        Sound("brushed-kit", 40, "kit", (32,)),
        Sound("electronic-kit", 25, "kit", (24,)),
        Sound("dusty-kit", 8, "kit"),
        Sound("orchestral-kit", 48, "kit"),
        Sound("trailer-kit", 48, "kit"),
        Sound("808-kit", 25, "kit"),
        Sound("gated-kit", 16, "kit"),
        # The NES's voices. A pulse is named for its duty cycle, in per cent.
        Sound("pulse-50", 80, "chip"),
        Sound("pulse-25", 81, "chip"),
        Sound("pulse-12", 84, "chip"),
        Sound("triangle", 38, "chip"),
        Sound("noise", 0, "chip"),
    )
}


def sound_for(program: int, *, percussive: bool, chip: bool = False) -> Sound:
    """The nearest of our sounds to a General MIDI program."""
    family = [
        sound
        for sound in SOUNDS.values()
        if (sound.playing == "chip") == chip and (chip or (sound.playing == "kit") == percussive)
    ]
    return next((s for s in family if program in (s.program, *s.stands_for)), family[0])
