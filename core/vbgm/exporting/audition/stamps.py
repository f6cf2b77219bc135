"""How a page learns that one of its takes has been written over.

A page that is opened from disk may not read the cue file, but it can tell whether a picture loads.
So its media hold an empty picture for each take, which is removed when another take gets that name.
"""

import glob
from pathlib import Path


def write_stamp(media: Path, take_name: str) -> Path:
    """Record in a page's media that it shows the present take of this name."""
    stamp = media / f"{take_name}.svg"
    stamp.write_text('<svg xmlns="http://www.w3.org/2000/svg"/>\n', "utf-8")
    return stamp


def stamps_of(folder: Path, take_name: str) -> list[Path]:
    """A take's stamps, in the pages that are in its folder."""
    return list(folder.glob(f"audition*.media/{glob.escape(take_name)}.svg"))
