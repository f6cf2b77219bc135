"""``history.json``: how a project's takes came about. The music is in their cue files alone."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from vbgm.support.errors import InputError
from vbgm.support.files import whole_file

FORMAT_VERSION = 1
FILE_NAME = "history.json"


class DamagedHistoryError(Exception):
    """The file is not a history."""


@dataclass(frozen=True)
class PictureFiles:
    """A video, a timeline, or a timeline and its render. Music of a given length has none."""

    paths: tuple[str, ...] = ()
    """One that was dropped on the page counts from the project's folder, so that can be moved."""
    stamp: str = ""
    """Of those that are outside the folder, which the user's editor may write over."""


@dataclass(frozen=True)
class Entry:
    """One take."""

    number: int
    """As in the name of its cue file."""
    title: str
    """What the user did."""
    character: str
    """Its mood and its genre."""
    facts: str
    changes: tuple[str, ...] = ()
    """What that changed, and anything else that the command would have said."""
    parent: int | None = None
    picture: PictureFiles = PictureFiles()
    starred: bool = False


@dataclass(frozen=True)
class History:
    """A project's takes, in the order in which they were made."""

    entries: tuple[Entry, ...] = ()
    current: int | None = None
    approaches: tuple[int, ...] = ()
    """The takes that are offered side by side."""
    picture: PictureFiles = PictureFiles()
    """The one that the project began with."""

    def entry(self, number: int) -> Entry:
        """The take with this number."""
        if found := next((each for each in self.entries if each.number == number), None):
            return found
        raise InputError(f"there is no take {number}")

    def with_entry(self, entry: Entry) -> "History":
        """With a take in place of any that has its number, or else last."""
        entries = {each.number: each for each in (*self.entries, entry)}
        return replace(self, entries=tuple(entries.values()))

    def relinked(self, old: PictureFiles, new: PictureFiles) -> "History":
        """With a picture that has been moved."""
        entries = (replace(e, picture=new) if e.picture == old else e for e in self.entries)
        picture = new if self.picture == old else self.picture
        return replace(self, entries=tuple(entries), picture=picture)


def read_history(path: Path) -> History:
    """A folder with no such file has an empty history."""
    try:
        fields = json.loads(path.read_bytes())
        if (version := fields.pop("format_version")) > FORMAT_VERSION:
            raise InputError(f"{path} is in format {version}, from a newer vbgm; upgrade this one")
        entries = (
            Entry(**each | {"changes": tuple(each["changes"]), "picture": _picture(each)})
            for each in fields["entries"]
        )
        approaches = tuple(fields["approaches"])
        return History(tuple(entries), fields["current"], approaches, _picture(fields))
    except FileNotFoundError:
        return History()
    except InputError:
        raise
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise DamagedHistoryError from error


def write_history(history: History, path: Path) -> None:
    """Replace the file in one step, so that a killed studio leaves the old one or the new."""
    with whole_file(path) as file:
        fields = {"format_version": FORMAT_VERSION, **asdict(history)}
        file.write(json.dumps(fields, indent=1).encode())


def _picture(holder: dict[str, dict[str, str]]) -> PictureFiles:
    return PictureFiles(tuple(holder["picture"]["paths"]), holder["picture"]["stamp"])
