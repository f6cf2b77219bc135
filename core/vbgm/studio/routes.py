"""The studio's addresses. A request names a project, a take or a drop, and never a path."""

import asyncio
import json
import time
from pathlib import Path
from typing import Any

from anyio import to_thread
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from vbgm.exporting import audition
from vbgm.studio.project import Project
from vbgm.studio.studio import Studio
from vbgm.studio.views import Json, exported_files, setup_view
from vbgm.studio.work import Work
from vbgm.support.errors import InputError, LimitError, choose

# The longest chord chart or prompt is far shorter.
MAX_REQUEST_BYTES = 1_000_000
# A page waits this long for news before it asks again, and gets progress this often.
_POLL_SECONDS, _GLANCE_SECONDS = 5.0, 0.1
_JOBS = {"score": Work.score, "change": Work.change, "export": Work.export}
# Windows takes these from its registry, where other programs change them.
_TYPES = {
    ".js": "text/javascript",
    ".css": "text/css",
    ".html": "text/html",
    ".svg": "image/svg+xml",
}
_WEB, _SHARED = Path(__file__).with_name("web"), Path(audition.__file__).with_name("web")
_PAGE_FILES = {
    **{path.relative_to(_WEB).as_posix(): path for path in _WEB.rglob("*.*")},
    **{name: _SHARED / name for name in ("dom.js", "player.js", "theme.css")},
}


def application(studio: Studio) -> Starlette:
    """The page and its interface. It has no guard of its own."""
    take = "/api/projects/{project}/takes/{take:int}"
    routes = [
        Route("/", _page_file),
        Route("/web/{name:path}", _page_file),
        Route("/api/setup", lambda _: _json(setup_view())),
        Route("/api/state", _state),
        Route("/api/drops/{drop}/{name:path}", _upload, methods=["PUT"]),
        Route("/api/tasks/{task:int}", _cancel, methods=["DELETE"]),
        Route("/api/pictures/{picture}", _picture),
        Route("/api/pictures", _retry_pictures, methods=["POST"]),
        Route("/api/projects", _create, methods=["POST"]),
        Route("/api/projects/{project}/jobs/{job}", _job, methods=["POST"]),
        Route(take, _take),
        Route(take, _mark, methods=["POST"]),
        Route(take + "/sound/{chunk:int}", _chunk),
        Route("/api/projects/{project}/exports/{folder}/{name}", _exported),
    ]
    errors = (InputError, OSError, ClientDisconnect)
    app = Starlette(routes=routes, exception_handlers=dict.fromkeys(errors, _refusal))
    app.state.studio = studio
    return app


def _page_file(request: Request) -> Response:
    if path := _PAGE_FILES.get(request.path_params.get("name", "index.html")):
        return FileResponse(path, media_type=_TYPES.get(path.suffix))
    return Response(status_code=404)


async def _state(request: Request) -> Response:
    """With ``after``, it waits for a later version than that."""
    tasks, until = _studio(request).tasks, time.monotonic() + _POLL_SECONDS
    while after := request.query_params.get("after"):
        await asyncio.sleep(_GLANCE_SECONDS)
        if str(tasks.version) != after or tasks.closed or time.monotonic() > until:
            break
    return await _with_state(request)


async def _upload(request: Request) -> Response:
    drop, name = request.path_params["drop"], request.path_params["name"]
    await _studio(request).uploads.receive(drop, name, _size_bytes(request), request.stream())
    return _json({})


async def _cancel(request: Request) -> Response:
    _studio(request).tasks.cancel(request.path_params["task"])
    return await _with_state(request)


async def _retry_pictures(request: Request) -> Response:
    _studio(request).previews.retry()
    return await _with_state(request)


def _picture(request: Request) -> Response:
    preview = _studio(request).previews.known.get(request.path_params["picture"])
    if preview and preview.path:
        # Firefox does not play a file that is called video/quicktime.
        kind = "webm" if preview.path.suffix.lower() == ".webm" else "mp4"
        return FileResponse(preview.path, media_type=f"video/{kind}")
    return Response(status_code=404)


async def _create(request: Request) -> Response:
    project = await to_thread.run_sync(_studio(request).create, await _asked(request))
    return _json({"project": project.id})


async def _job(request: Request) -> Response:
    """A change is answered when its take is made. The others are not waited for."""
    name, project = choose("job", request.path_params["job"], _JOBS), _project(request)
    assert project
    made = _studio(request).start(project, _JOBS[name], await _asked(request))
    waits = name == "change"
    return await _with_state(request, made=await asyncio.wrap_future(made) if waits else 0)


def _take(request: Request) -> Response:
    return _json(_studio(request).take(*_project_and_take(request)))


async def _mark(request: Request) -> Response:
    studio, asked = _studio(request), await _asked(request)
    project, take = _project_and_take(request)
    if "starred" in asked:
        await to_thread.run_sync(lambda: studio.star(project, take, starred=bool(asked["starred"])))
    if asked.get("current"):
        await to_thread.run_sync(studio.select, project, take)
    return await _with_state(request)


def _chunk(request: Request) -> Response:
    index, spare = request.path_params["chunk"], "spare" in request.query_params
    content = _studio(request).chunk(*_project_and_take(request), index, spare=spare)
    return Response(content, media_type="application/octet-stream")


def _exported(request: Request) -> Response:
    project, names = _project(request), request.path_params
    assert project
    for folder, files in exported_files(project).items():
        for path in files:
            if (folder.name, path.name) == (names["folder"], names["name"]):
                return FileResponse(path, filename=path.name, media_type="application/octet-stream")
    return Response(status_code=404)


def _studio(request: Request) -> Studio:
    studio: Studio = request.app.state.studio
    return studio


def _project(request: Request) -> Project | None:
    wanted = request.path_params.get("project") or request.query_params.get("project")
    return _studio(request).projects.with_id(wanted) if wanted else None


def _project_and_take(request: Request) -> tuple[Project, int]:
    names = request.path_params
    return _studio(request).projects.with_id(names["project"]), names["take"]


def _size_bytes(request: Request) -> int:
    """The server reads no more of a body than it says that it has."""
    if "transfer-encoding" in request.headers:
        raise InputError("a request must state its length")
    return int(request.headers.get("content-length", 0))


async def _asked(request: Request) -> Json:
    if _size_bytes(request) > MAX_REQUEST_BYTES:
        raise LimitError(f"a request is past the limit of {MAX_REQUEST_BYTES // 10**6} MB")
    try:
        return dict(await request.json())
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError("the request is not a JSON object") from error


async def _with_state(request: Request, **answer: Any) -> Response:
    state = await to_thread.run_sync(_studio(request).state, _project(request))
    return _json({"state": state, **answer})


def _refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, ClientDisconnect):
        return Response(status_code=400)
    status = 413 if isinstance(error, LimitError) else 400
    return _json({"error": _studio(request).tasks.explained(error)}, status)


def _json(content: Json, status: int = 200) -> Response:
    """As ASCII, since a file's name need not be Unicode."""
    return Response(json.dumps(content, separators=(",", ":")), status, None, "application/json")
