"""NES-MDB's pieces by game, and which game a video is of."""

import re
from dataclasses import dataclass
from pathlib import Path

from vbgm.media.folders import files_under
from vbgm.music.midi import MIDI_SUFFIXES
from vbgm.support.errors import InputError

# Such as 224_MegaMan_05_06BombmanStage: the game's number and name, then the piece's.
_PIECE_NAME = re.compile(r"(\d+)_(.+?)_\d\d_.*")
_SEQUELS = {"ii": "2", "iii": "3", "iv": "4", "v": "5", "vi": "6"}


@dataclass(frozen=True)
class Game:
    """A game, and its pieces' files."""

    number: int
    name: str
    pieces: tuple[Path, ...]


def find_games(folder: Path) -> list[Game]:
    """The games whose pieces lie under `folder`, at any depth."""
    pieces: dict[tuple[int, str], list[Path]] = {}
    for path in files_under(folder.absolute(), MIDI_SUFFIXES):
        if named := _PIECE_NAME.fullmatch(path.stem):
            pieces.setdefault((int(named[1]), named[2]), []).append(path)
    if not pieces:
        raise InputError(
            f"{folder} holds no MIDI files with NES-MDB's names, like 224_MegaMan_00_01Title.mid"
        )
    return [Game(*game, tuple(paths)) for game, paths in pieces.items()]


def game_of(video: Path, games: list[Game]) -> Game:
    """The game that a video's name, or else its folder's, gives; or the only one that there is."""
    texts = (video.stem, video.absolute().parent.name)
    ways = [_by_name(text, games) for text in texts] + [_by_number(text, games) for text in texts]
    found = next(filter(None, ways), games if len(games) == 1 else [])
    if not found:
        raise InputError(
            f"cannot tell which game {video} is of; start its name with the game's three-digit"
            " number, or give --game"
        )
    return _only(found, str(video))


def game_called(text: str, games: list[Game]) -> Game:
    """The game that a user means by a name or a number."""
    if found := _by_name(text, games) or _by_number(text.strip().zfill(3), games):
        return _only(found, repr(text))
    raise InputError(f"there are no pieces of a game {text!r}; give the number that starts theirs")


def _by_name(text: str, games: list[Game]) -> list[Game]:
    """Those with the longest name that the text holds whole. A sequel is not its forerunner."""
    words = _words(text)
    runs = {
        "".join(words[start:end])
        for start in range(len(words))
        for end in range(start + 1, len(words) + 1)
        if not set(words[end : end + 1]) & set(_SEQUELS.values())
    }
    names = {game: "".join(_words(game.name)) for game in games}
    longest = max(runs.intersection(names.values()), key=len, default=None)
    named = [game for game in games if names[game] == longest]
    return _by_number(text, named) or named


def _by_number(text: str, games: list[Game]) -> list[Game]:
    return [game for game in games if re.match(rf"{game.number:03}(?!\d)", text)]


def _only(games: list[Game], what: str) -> Game:
    if len(games) > 1:
        numbers = " or ".join(f"{game.number:03}" for game in games)
        raise InputError(f"{what} could be game {numbers}; give the number with --game")
    return games[0]


def _words(text: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", text.replace("'", ""))
    return [_SEQUELS.get(word, word) for word in re.findall(r"[a-z]+|\d+", spaced.lower())]
