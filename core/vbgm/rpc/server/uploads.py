"""A call's requests, checked as they come and spooled to disk."""

import shutil
import struct
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import BinaryIO

from vbgm.cue.analysis import Analysis
from vbgm.cue.files import cue_from_json
from vbgm.cue.messages import from_message
from vbgm.cue.score import Cue
from vbgm.job import Picture
from vbgm.media.file import HostEdit, HostFrames, MediaFile
from vbgm.rpc import wire
from vbgm.support.errors import InputError, LimitError
from vbgm.support.limits import check_upload
from vbgm.v1 import service_pb2

# A four-hour cue is about a third of this. It is parsed in memory, unlike a video.
MAX_CUE_BYTES = 100 * 10**6
# Uploads stop while this much of the disk is still free.
MIN_FREE_BYTES = 10**9

_FRAME_HEADER = struct.Struct("<dI")


@dataclass(frozen=True)
class Upload:
    """What came after the Job."""

    picture: Picture | None
    cue: Cue | None


def receive(
    job: service_pb2.Job,
    requests: Iterable[service_pb2.Request],
    folder: Path,
    *,
    limit_bytes: int,
    cached: bool,
    heard: Callable[[], None],
) -> Upload:
    """Read the rest of a call into `folder`, calling `heard` at each request.

    A picture that is `cached` is known by a digest of every byte that came, and by nothing that
    the client says of it. So only a client that has the same picture can get its analysis.
    """
    timeline = from_message(job.timeline, HostEdit) if job.HasField("timeline") else None
    files: dict[str, BinaryIO] = {}
    digests = {kind: sha256() for kind in ("video", "frame", "sound")} if cached else {}
    total, latest = 0, None
    with ExitStack() as stack:
        for request in requests:
            heard()
            kind = request.WhichOneof("content")
            if kind is None or kind == "job":
                raise InputError(
                    "after the job, each request must hold video, a frame, sound or a cue"
                )
            if kind in ("frame", "sound") and timeline is None:
                raise InputError("frames and sound need the job's timeline")
            if kind == "frame":
                assert timeline is not None
                timeline.check_frame(request.frame.seconds, latest)
                latest = request.frame.seconds
                content = _FRAME_HEADER.pack(latest, len(request.frame.image)) + request.frame.image
            else:
                content = getattr(request, kind)
            if kind not in files:
                files[kind] = stack.enter_context((folder / kind).open("wb"))
            total += len(content)
            check_upload(total, limit_bytes)
            if kind == "cue":
                check_upload(files[kind].tell(), MAX_CUE_BYTES)
            if shutil.disk_usage(folder).free < MIN_FREE_BYTES:
                raise LimitError(
                    "the server's disk has no room for the upload; send a smaller copy"
                )
            files[kind].write(content)
            if kind in digests:
                digests[kind].update(content)

    content_id = " ".join(digest.hexdigest() for digest in digests.values()) or None
    pictures: list[Picture] = []
    if "video" in files:
        tracks = tuple(job.brief.audio_tracks)
        pictures.append(
            MediaFile(
                folder / "video", wire.UPLOADED_VIDEO, tracks, content_id=content_id, edit=timeline
            )
        )
    if timeline and ("video" not in files or files.keys() & {"frame", "sound"}):
        sound = MediaFile(folder / "sound", "the uploaded sound") if "sound" in files else None
        frames = _frames(folder / "frame") if "frame" in files else ()
        pictures.append(HostFrames(timeline, frames, sound, content_id))
    if job.HasField("rhythm"):
        pictures.append(from_message(job.rhythm, Analysis))
    if len(pictures) > 1:
        raise InputError("send only one of a video, a timeline and a rhythm")
    cue = cue_from_json((folder / "cue").read_bytes(), "the cue") if "cue" in files else None
    return Upload(pictures[0] if pictures else None, cue)


def _frames(path: Path) -> Iterator[tuple[float, bytes]]:
    with path.open("rb") as file:
        while header := file.read(_FRAME_HEADER.size):
            seconds, size = _FRAME_HEADER.unpack(header)
            yield seconds, file.read(size)
