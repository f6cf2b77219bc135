"""The five kits: which drum each General MIDI pitch plays, how loud, and where."""

from dataclasses import dataclass

from vbgm.audio.kits import machine
from vbgm.audio.kits.drum import Drum


@dataclass(frozen=True)
class Piece:
    """A drum in its place in a kit."""

    drum: Drum
    level_db: float
    pan: float = 0.0
    width: float = 0.3


def kit_pieces(sound_name: str) -> dict[int, Piece]:
    """A kit's pieces, by pitch."""
    return {
        pitch: Piece(drum, -18 if pitch < 37 else -33 if drum.grain_db else -23)
        for pitch, drum in machine.VOICES.items()
    }
