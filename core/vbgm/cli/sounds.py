"""List the sounds that --sound PART=NAME can choose."""

from argparse import ArgumentParser, Namespace

from vbgm.styles.sounds import SOUNDS
from vbgm.styles.style import genres, style_of

_FAMILIES = {"kit": "Kits, for the drums", "chip": "The NES's voices, with --model nes"}
_PITCHED = "Instruments, for any part but the drums"


def add_arguments(parser: ArgumentParser) -> None:
    """It has no options."""


def run(options: Namespace) -> None:
    """Print each sound, its General MIDI program, and the parts that a genre may give it."""
    styles = [*map(style_of, genres()), style_of("", chip=True)]
    for family in (_PITCHED, *_FAMILIES.values()):
        print(f"{family}:")
        for name, sound in SOUNDS.items():
            if _FAMILIES.get(sound.playing, _PITCHED) == family:
                parts = {p for s in styles for p, strip in s.parts.items() if name in strip.sounds}
                usual = f"usually {', '.join(sorted(parts))}" if parts else ""
                print(f"  {name:<16} General MIDI {sound.program + 1:<4} {usual}".rstrip())
