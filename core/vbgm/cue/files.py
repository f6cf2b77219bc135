"""``NAME.cue.json``: a cue as protobuf JSON, with a format version."""

import json
from pathlib import Path

from google.protobuf import json_format

from vbgm.cue.checks import check_cue
from vbgm.cue.messages import from_message, to_message
from vbgm.cue.migration import from_format_1, to_format_3
from vbgm.cue.score import Cue
from vbgm.support.errors import InputError
from vbgm.v1 import cue_pb2

FORMAT_VERSION = 3
CUE_SUFFIX = ".cue.json"


def cue_to_json(cue: Cue) -> bytes:
    """The content of a cue file."""
    message = to_message(cue, cue_pb2.Cue(format_version=FORMAT_VERSION))
    fields = json_format.MessageToDict(message, always_print_fields_with_no_presence=True)
    return json.dumps({"formatVersion": FORMAT_VERSION, **fields}, separators=(",", ":")).encode()


def cue_from_json(content: bytes, name: str) -> Cue:
    """Read and check a cue file's content. `name` is what error messages call it."""
    try:
        fields = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is damaged, or is not a cue file: {error}") from error
    version = fields.get("formatVersion") if isinstance(fields, dict) else None
    if not isinstance(version, int) or version < 1:
        raise InputError(f"{name} is not a cue file: it has no formatVersion")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{name} is in cue format {version}, from a newer vbgm; this one reads up to"
            f" {FORMAT_VERSION}, so upgrade it"
        )
    try:
        message = json_format.ParseDict(fields, cue_pb2.Cue())
        if version < 3:
            to_format_3(message)
        cue = from_message(message, Cue)
        check_cue(cue)
        return from_format_1(cue) if version == 1 else cue
    except (json_format.ParseError, InputError) as error:
        raise InputError(f"{name} is damaged: {str(error).splitlines()[0]}") from error


def read_cue(path: Path) -> Cue:
    """Read a cue file."""
    try:
        return cue_from_json(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
