"""Reading a file of hit points."""

import codecs
import csv
from pathlib import Path

from vbgm.cue.brief import Hit
from vbgm.errors import InputError
from vbgm.markers.lists import parse_hit_list
from vbgm.markers.times import Clock

MAX_FILE_BYTES = 50_000_000


def read_hits(path: Path, clock: Clock) -> list[Hit]:
    """The hits in a list, a table, an EDL or an ``.otio`` timeline."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError("it is too large to be a hit list")
        content = path.read_bytes()
        # Premiere Pro exports its markers as UTF-16.
        text = content.decode("utf-16" if content.startswith(codecs.BOM_UTF16_LE) else "utf-8-sig")
        hits = _parse(path.suffix.lower(), text.replace("\r\n", "\n"), clock)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = content[: error.start].count(b"\n") + 1
        raise InputError(
            f"{path}: line {line} is not UTF-8 text; save the file as UTF-8"
        ) from error
    except (InputError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from error
    if not hits:
        raise InputError(f"{path} holds no hit points")
    return hits


def _parse(suffix: str, text: str, clock: Clock) -> list[Hit]:
    if suffix not in (".otio", ".edl"):
        return parse_hit_list(text, clock)
    from vbgm.markers import timelines

    return timelines.parse_otio(text) if suffix == ".otio" else timelines.parse_edl(text, clock)
