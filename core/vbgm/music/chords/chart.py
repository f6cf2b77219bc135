"""The user's chords, bar by bar."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from vbgm.music.chords.bars import played_bars
from vbgm.music.chords.chord import NO_CHORD, Chord
from vbgm.music.chords.dialects import read_symbols
from vbgm.music.chords.keys import key_of
from vbgm.music.chords.lines import chord_lines
from vbgm.music.chords.symbols import Symbol
from vbgm.music.harmony import Key
from vbgm.support.errors import InputError, LimitError

# The most bars that a cue can have, with two long symbols in each.
MAX_CHARACTERS = 60_000


@dataclass(frozen=True)
class Chart:
    """The two halves of each bar, and the text that they were read from."""

    bars: tuple[tuple[Chord, Chord], ...]
    text: str = field(compare=False)
    stated_key: Key | None = None
    in_numerals: bool = False
    """The chords go wherever the key does. `bars` has them in `stated_key`."""
    symbols: Mapping[Chord, Symbol] = field(default_factory=dict, compare=False, repr=False)
    """How the user wrote each chord."""

    @classmethod
    def parse(cls, text: str) -> "Chart":
        """Read one chord a bar, or bars between ``|``, as docs/chords.md describes.

        Example:
            >>> chart = Chart.parse("|: Dm7 G7(b9) :| C7M |")
            >>> [first.symbol(chart.key) for first, second in chart.bars]
            ['Dm7', 'Dm7', 'Cmaj7']
        """
        if len(text) > MAX_CHARACTERS:
            raise LimitError(f"the chords are over {MAX_CHARACTERS:,} characters long, the limit")
        lines, key = chord_lines(text)
        played = played_bars(lines)
        chords, symbols, home = read_symbols([word for bar in played for word in bar])
        if home and key:
            chords = {word: each.moved(key.tonic - home.tonic) for word, each in chords.items()}
        bars = tuple(_halves(bar, chords) for bar in played)
        return cls(bars, text, key or home, home is not None, symbols)

    @cached_property
    def key(self) -> Key:
        """The key that it states, or else the one that its chords suit best."""
        chords = [chord for bar in self.bars for chord in bar if chord != NO_CHORD]
        return self.stated_key or key_of(chords)

    def at_home(self, key: Key) -> tuple[tuple[Chord, ...], ...]:
        """Its bars in the home key, if it is in `key`."""
        up = (key.tonic - self.key.tonic) * self.in_numerals - key.semitones_from_home
        return tuple(tuple(chord.moved(up) for chord in bar) for bar in self.bars)

    def transposed(self, old: Key, new: Key) -> "Chart":
        """The same chart in another key."""
        if self.in_numerals:
            return self
        symbols = (" ".join(c.symbol(new) for c in dict.fromkeys(bar)) for bar in self.at_home(old))
        return Chart.parse(f"| {' | '.join(symbols)} |")

    def as_written(self, chord: Chord, key: Key) -> Symbol:
        """The symbol of a home-key chord in `key`: the user's own, if they wrote that chord."""
        return self.symbols.get(chord.moved(key.semitones_from_home)) or chord.spelled(key)

    def __str__(self) -> str:
        return self.text


def _halves(words: Sequence[str], meanings: Mapping[str, Chord]) -> tuple[Chord, Chord]:
    chords, half = [meanings[word] for word in words], (len(words) + 1) // 2
    if len(set(chords[:half])) > 1 or len(set(chords[half:])) > 1:
        raise InputError(
            f"the bar {' '.join(words)[:60]!r} has too many chords: a bar has one, or one for each"
            " half"
        )
    return chords[0], chords[-1]
