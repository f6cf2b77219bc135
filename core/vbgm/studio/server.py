"""The studio's web server, on loopback only."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from vbgm.studio.access import Guard
from vbgm.studio.routes import application
from vbgm.studio.studio import Studio
from vbgm.support.errors import InputError, check_range

# A browser holds a video's connection open for as long as it likes.
_CLOSING_SECONDS = 1


@contextmanager
def serving(studio: Studio, port: int = 0) -> Iterator[Guard]:
    """Answer on another thread, on a port or on any that is free. The guard has the address."""
    check_range("the port", port, 0, 65535)
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(f"cannot use port {port}; choose another, or leave --port out") from error
    with listener:
        guard = Guard(application(studio), listener.getsockname()[1])
        config = uvicorn.Config(
            guard,
            lifespan="off",
            ws="none",
            log_level="critical",
            access_log=False,
            proxy_headers=False,
            timeout_graceful_shutdown=_CLOSING_SECONDS,
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield guard
        finally:
            studio.tasks.close()
            server.should_exit = True
            thread.join()
