"""The calls of ``vbgm.v1.Vbgm``."""

import hmac
import logging
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

import grpc
from grpc import ServicerContext, StatusCode

from vbgm import pipeline
from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import Brief
from vbgm.cue.files import cue_from_json
from vbgm.cue.messages import from_message, revised_brief, to_message
from vbgm.cue.moods import MOODS
from vbgm.cue.names import genres_for
from vbgm.cue.options import OPTIONS
from vbgm.cue.placed import Placed
from vbgm.exporting.pieces import PIECES
from vbgm.job import FORMATS, UNTITLED, Job, Take, known_formats
from vbgm.models.model import load_model, shipped_models
from vbgm.rpc import wire
from vbgm.rpc.server.uploads import Upload, receive
from vbgm.rpc.server.workers import BusyError, StoppedError, Workers
from vbgm.spotting.chip_choice import with_model_chosen
from vbgm.styles.sounds import SOUNDS
from vbgm.support import limits
from vbgm.support.errors import InputError, LimitError, choose, is_disk_full
from vbgm.support.progress import Progress
from vbgm.support.scratch import clear_abandoned, scratch_folder
from vbgm.v1 import cue_pb2, service_pb2, service_pb2_grpc
from vbgm.v1.service_pb2 import Request, Response
from vbgm.vision.sight.installation import is_installed

# A client that sends nothing for this long, midway through its upload, loses its place.
STALL_SECONDS = 120
_UPLOAD_PREFIX = "vbgm-upload-"

log = logging.getLogger("vbgm.server")


@dataclass(frozen=True)
class Settings:
    """What the operator chooses."""

    running_jobs: int
    waiting_jobs: int
    upload_bytes: int = limits.MAX_UPLOAD_BYTES
    tokens: tuple[str, ...] = ()
    """Any one of them lets a call in. With none, every call is let in."""
    soundfont: Path | None = None
    cached: bool = True
    """Whether analyses of uploads are kept in the cache."""


class Service(service_pb2_grpc.VbgmServicer):
    """Keeps the models loaded. No call depends on an earlier one."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._models = {name: load_model(name) for name in shipped_models()}
        self.workers = Workers(settings.running_jobs, settings.waiting_jobs)
        self._last_heard: dict[ServicerContext, float] = {}
        self._temporary = Path(tempfile.gettempdir())
        clear_abandoned(self._temporary, _UPLOAD_PREFIX)

    def Describe(
        self, request: service_pb2.DescribeRequest, context: ServicerContext
    ) -> service_pb2.Description:
        """See ``service.proto``."""
        with self._answering("Describe", context):
            self.workers.touch()
            return service_pb2.Description(
                version=version("vbgm"),
                models=[
                    service_pb2.ModelDescription(
                        name=name,
                        hash=model.hash,
                        genres=genres_for(model.vocabulary.part_names, model.vocabulary.genres),
                        instruments=model.vocabulary.part_names,
                    )
                    for name, model in self._models.items()
                ],
                moods=MOODS,
                formats=FORMATS,
                options=[to_message(each, service_pb2.Option()) for each in OPTIONS if each.field],
                sounds=SOUNDS,
                sight=is_installed(),
                limits=service_pb2.Limits(
                    upload_bytes=self._settings.upload_bytes,
                    duration_seconds=limits.MAX_DURATION_SECONDS,
                    frame_pixels=limits.MAX_FRAME_PIXELS,
                    takes=limits.MAX_TAKES,
                    running_jobs=self.workers.running,
                    waiting_jobs=self.workers.waiting,
                ),
            )

    def Analyze(self, requests: Iterator[Request], context: ServicerContext) -> Iterator[Response]:
        """See ``service.proto``."""
        return self._serve("Analyze", requests, context)

    def Score(self, requests: Iterator[Request], context: ServicerContext) -> Iterator[Response]:
        """See ``service.proto``."""
        return self._serve("Score", requests, context)

    def Revise(self, requests: Iterator[Request], context: ServicerContext) -> Iterator[Response]:
        """See ``service.proto``."""
        return self._serve("Revise", requests, context)

    def Export(self, requests: Iterator[Request], context: ServicerContext) -> Iterator[Response]:
        """See ``service.proto``."""
        return self._serve("Export", requests, context)

    def drop_stalled_uploads(self) -> None:
        """Cancel calls whose client has gone quiet."""
        for context, heard in list(self._last_heard.items()):
            if time.monotonic() - heard > STALL_SECONDS:
                context.cancel()

    def _serve(
        self, call: str, requests: Iterator[Request], context: ServicerContext
    ) -> Iterator[Response]:
        with (
            self._answering(call, context),
            self.workers.place(),
            scratch_folder(self._temporary, _UPLOAD_PREFIX, private=True) as folder,
        ):
            header, upload = self._receive(call, requests, context, folder)

            def work(progress: Progress) -> Iterator[Analysis | Take]:
                if call != "Analyze":
                    yield from pipeline.run(self._job(call, header, upload), folder, progress)
                elif upload.picture is None:
                    raise InputError("there is nothing to analyse: send a video or frames")
                else:
                    sight = self._brief(Brief(), header).needs_sight
                    yield pipeline.analyse(upload.picture, progress, sight=sight)

            takes = 0
            with closing(self.workers.run(work, context.is_active)) as results:
                for result in results:
                    if isinstance(result, Take):
                        yield from _take_responses(result, takes)
                        takes += 1
                    elif isinstance(result, Analysis):
                        yield Response(rhythm=to_message(result, cue_pb2.Rhythm()))
                    else:
                        yield Response(progress=result)

    def _receive(
        self, call: str, requests: Iterator[Request], context: ServicerContext, folder: Path
    ) -> tuple[service_pb2.Job, Upload]:
        def heard() -> None:
            self._last_heard[context] = time.monotonic()

        heard()
        try:
            first = next(requests, None)
            if first is None or not first.HasField("job"):
                raise InputError("the first request must hold the job")
            # A mistyped option is refused now, not after the whole video has been sent.
            brief = self._brief(Brief(), first.job)
            known_formats(first.job.formats)
            # A revision that names no model takes its cue's, which has not come yet.
            if call != "Revise" or first.job.brief.HasField("model"):
                pipeline.resolve_brief(with_model_chosen(brief))
            return first.job, receive(
                first.job,
                requests,
                folder,
                limit_bytes=self._settings.upload_bytes,
                cached=self._settings.cached,
                heard=heard,
            )
        finally:
            del self._last_heard[context]

    def _brief(self, base: Brief, job: service_pb2.Job) -> Brief:
        """Anywhere else a model may be a path, so here it has to be one of the names."""
        brief = revised_brief(base, job.brief, job.cleared)
        choose("model", brief.model, self._models)
        if job.theme:
            return replace(brief, theme=pipeline.take_theme(cue_from_json(job.theme, "the theme")))
        return brief

    def _job(self, call: str, header: service_pb2.Job, upload: Upload) -> Job:
        if (upload.cue is None) != (call == "Score"):
            raise InputError(f"{call} {'needs a' if upload.cue is None else 'takes no'} cue")
        base = upload.cue.brief if upload.cue else Brief()
        placed = from_message(header.placed, Placed)
        if header.markers_placed:
            placed = replace(placed, hits=True, marked_scenes=True)
        job = Job(
            brief=None if call == "Export" else self._brief(base, header),
            picture=upload.picture,
            cue=upload.cue,
            formats=tuple(header.formats),
            takes=header.takes or 1,
            bars=tuple(header.bars),
            parts=tuple(header.parts),
            placed=placed,
            soundfont=self._settings.soundfont,
            title=header.title or UNTITLED,
            bit_depth=header.bit_depth or 16,
        )
        if job.brief is None and {*PIECES, "cuesheet"}.intersection(job.formats):
            # These open the cue's model, which may be a path too.
            choose("model", base.model, self._models)
        return job

    @contextmanager
    def _answering(self, call: str, context: ServicerContext) -> Iterator[None]:
        """Check the token, turn errors into status codes, and log one line."""
        started, code, details = time.monotonic(), StatusCode.CANCELLED, ""
        peer = context.peer()
        try:
            self._check_token(context)
            yield
            code = StatusCode.OK
        except (StoppedError, grpc.RpcError):
            details = "the client has gone"
        except _TokenError:
            code, details = StatusCode.UNAUTHENTICATED, "the server needs its token; set VBGM_TOKEN"
        except BusyError:
            code, details = StatusCode.RESOURCE_EXHAUSTED, "the server is busy; try again shortly"
        except LimitError as error:
            code, details = StatusCode.OUT_OF_RANGE, str(error)
        except InputError as error:
            code, details = StatusCode.INVALID_ARGUMENT, str(error)
        except Exception as error:
            log.exception("%s failed", call)
            code, details = StatusCode.INTERNAL, "the server failed; its log has the cause"
            if is_disk_full(error):
                code, details = StatusCode.OUT_OF_RANGE, "the server's disk is full"
        finally:
            log.info(
                "%s %s %.2fs %s %r",
                call,
                code.name,
                time.monotonic() - started,
                peer,
                details[:200],
            )
        if code != StatusCode.OK:
            context.abort(code, details[:1000])

    def _check_token(self, context: ServicerContext) -> None:
        sent = str(dict(context.invocation_metadata()).get("authorization", "")).encode()
        tokens = self._settings.tokens
        if tokens and not any(hmac.compare_digest(sent, f"Bearer {t}".encode()) for t in tokens):
            raise _TokenError


class _TokenError(Exception):
    pass


def _take_responses(take: Take, number: int) -> Iterator[Response]:
    for suffix, path in take.files.items():
        with path.open("rb") as file:
            while data := file.read(wire.CHUNK_BYTES):
                yield Response(file=service_pb2.FileChunk(take=number, suffix=suffix, data=data))
        path.unlink()
    yield Response(summary=service_pb2.Summary(take=number, text=take.summary))
