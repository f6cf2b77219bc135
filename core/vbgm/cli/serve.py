"""``vbgm-server``."""

import logging
import sys
from collections.abc import Sequence
from pathlib import Path

from vbgm.cli.terminal import Parser, run_command
from vbgm.rpc import wire
from vbgm.support.errors import check_range
from vbgm.support.limits import MAX_UPLOAD_BYTES


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the server, and return its exit status."""
    parser = Parser(
        prog="vbgm-server", description="Serve vbgm over gRPC. VBGM_TOKEN sets a token."
    )
    parser.add_argument(
        "--host", default="127.0.0.1", help="any address but loopback needs a token and TLS"
    )
    parser.add_argument(
        "--port",
        type=int,
        help=f"default: VBGM_PORT or {wire.DEFAULT_PORT}; 0 takes a free one",
    )
    parser.add_argument(
        "--private",
        action="store_true",
        help="serve only your own hosts, on no fixed port, as when a host starts it",
    )
    parser.add_argument("--tls-cert", type=Path, metavar="PEM")
    parser.add_argument("--tls-key", type=Path, metavar="PEM")
    parser.add_argument(
        "--jobs", type=int, default=2, metavar="N", help="jobs that run at once (2)"
    )
    parser.add_argument("--queue", type=int, default=8, metavar="N", help="jobs that may wait (8)")
    parser.add_argument(
        "--max-upload",
        type=float,
        default=MAX_UPLOAD_BYTES / 1e6,
        metavar="MB",
        help="default: %(default)d",
    )
    parser.add_argument(
        "--soundfont", type=Path, metavar="FILE", help="a General MIDI .sf2 or .sf3"
    )
    parser.add_argument(
        "--idle-exit", type=float, metavar="SECONDS", help="leave after this long without a call"
    )
    parser.add_argument("--no-cache", action="store_true", help="keep no analysis of an upload")
    options = parser.parse_args(arguments)

    def command() -> int:
        from vbgm.rpc.server.lifecycle import Endpoint, serve
        from vbgm.rpc.server.service import Settings

        port = wire.local_port() if options.port is None else options.port
        check_range("--port", port, 0, 65535)
        check_range("--jobs", options.jobs, 1, 256)
        check_range("--queue", options.queue, 0, 1024)
        check_range("--max-upload", options.max_upload, 0.001, 1e9)
        logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
        token = None if options.private else wire.token_from_environment()
        endpoint = Endpoint(options.host, port, options.tls_cert, options.tls_key)
        serve(
            None if options.private else endpoint,
            Settings(
                options.jobs,
                options.queue,
                round(options.max_upload * 1e6),
                (token,) if token else (),
                options.soundfont,
                cached=not options.no_cache,
            ),
            options.idle_exit,
        )
        return 0

    return run_command(command)


if __name__ == "__main__":
    sys.exit(main())
