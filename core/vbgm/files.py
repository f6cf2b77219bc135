"""Reading a user's small files, with errors that are fit to show."""

from pathlib import Path

from vbgm.errors import InputError, LimitError


def read_bytes(path: Path, limit_bytes: int) -> bytes:
    """The whole of a file that is no larger than the limit."""
    try:
        with path.open("rb") as file:
            data = file.read(limit_bytes + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if len(data) > limit_bytes:
        raise LimitError(f"{path} is past the limit of {limit_bytes / 1e6:.0f} MB")
    return data


def read_text(path: Path, limit_bytes: int) -> str:
    """Text as editors and spreadsheets save it: UTF-8, UTF-16 or Windows-1252."""
    from charset_normalizer import from_bytes

    encodings = ["utf_8", "utf_16", "cp1252"]
    found = from_bytes(read_bytes(path, limit_bytes), cp_isolation=encodings, threshold=1).best()
    if found is None:
        raise InputError(f"cannot read {path} as text; save it as UTF-8")
    return str(found)
