"""How the handling of a corpus differs between a band's songs and the NES's pieces."""

from dataclasses import dataclass

from vbgm.models.tokens.vocabulary import BAND, NES, Part


@dataclass(frozen=True)
class Idiom:
    """The limits that suit one kind of music."""

    min_bars: int
    min_genre_share: float
    """A rarer genre is trained on as unlabelled."""
    min_in_key: float
    """Under this, an excerpt has left the key, and its chords would teach the wrong degrees."""
    tempo_stretches: tuple[float, ...] = ()
    """Augmentation. The home key and relative velocities make the NES paper's others needless."""


IDIOMS: dict[tuple[Part, ...], Idiom] = {
    # In Lakh, this share of songs keeps Country and Jazz, and no smaller genre.
    BAND: Idiom(8, 0.015, 0.86),
    # Game music is brief, and far more chromatic.
    NES: Idiom(4, 0.0, 0.65, (0.9, 1.0, 1.1)),
}
