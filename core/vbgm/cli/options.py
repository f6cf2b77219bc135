"""Options that several commands share."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from vbgm.cue.brief import Hit
from vbgm.cue.moods import MOODS
from vbgm.errors import InputError
from vbgm.job import FORMATS, Engine
from vbgm.markers.files import read_hits
from vbgm.markers.lists import parse_typed_hits
from vbgm.markers.times import Clock
from vbgm.media.file import MediaFile

_BRIEF_OPTIONS = (
    *("genre", "instruments", "mood", "key", "tempo_bpm", "control", "intensity"),
    *("seed", "loop", "duck", "replace_audio", "gain_db", "model", "start_timecode"),
)


def names(text: str) -> tuple[str, ...]:
    """A list with commas."""
    listed = tuple(text.replace(",", " ").split())
    if not listed:
        raise ValueError(text)
    return listed


def add_music_options(parser: ArgumentParser) -> None:
    """The brief."""
    music = parser.add_argument_group("music (by default, chosen from the picture)")
    music.add_argument(
        "--genre",
        help="country, dance, electronic, jazz, metal, pop, rnb or rock;"
        " for nes, a kind of game, such as platformers",
    )
    music.add_argument(
        "--instruments",
        type=names,
        metavar="A,B",
        help="any of drums, bass, piano, guitar, strings, lead; for nes, of p1, p2, tr, no",
    )
    music.add_argument("--mood", help=", ".join(MOODS))
    music.add_argument("--key", help="such as D, Bb or F#m")
    music.add_argument(
        "--tempo", type=float, dest="tempo_bpm", metavar="BPM", help="hold this tempo"
    )
    music.add_argument(
        "--intensity", type=float, metavar="X", help="0 to 1; 0.5 leaves it to the picture"
    )
    music.add_argument(
        "--control", type=float, metavar="C", help="how closely to follow the picture, 0 to 1 (0.7)"
    )
    music.add_argument("--seed", type=int, metavar="N", help="the same seed gives the same music")
    music.add_argument(
        "--takes", type=int, default=1, metavar="N", help="compose several, from one analysis"
    )
    music.add_argument(
        "--model", metavar="NAME|PATH", help="band, nes, or a folder from vbgm train"
    )
    timing = parser.add_argument_group(
        "timing (12.5, 1:02.500 or a timecode, from the first frame)"
    )
    timing.add_argument(
        "--hit",
        action="append",
        default=[],
        metavar="TIME[=KIND]",
        help="an accent, section, stop or end; repeatable; none for no hits",
    )
    timing.add_argument(
        "--hits", type=Path, metavar="FILE", help="a list, CSV, EDL or .otio file of hit points"
    )
    timing.add_argument("--start", metavar="TIME", help="where the music starts")
    timing.add_argument("--end", metavar="TIME", help="where it has ended")
    timing.add_argument("--start-timecode", metavar="TC", help="the first frame's timecode")
    timing.add_argument(
        "--loop", action=BooleanOptionalAction, help="whole bars that repeat, with no ending"
    )
    mix = parser.add_argument_group("mix")
    mix.add_argument("--duck", action=BooleanOptionalAction, help="make room for speech (on)")
    mix.add_argument(
        "--replace-audio", action=BooleanOptionalAction, help="leave out the video's own sound"
    )
    mix.add_argument(
        "--gain", type=float, dest="gain_db", metavar="DB", help="relative to -16 LUFS"
    )


def add_output_options(parser: ArgumentParser, *, default_folder: str) -> None:
    """Where files go, and which."""
    output = parser.add_argument_group("output")
    output.add_argument(
        "-o", "--output", type=Path, metavar="DIR", help=f"default: {default_folder}"
    )
    output.add_argument("--formats", type=names, metavar="A,B", help=f"any of {', '.join(FORMATS)}")
    output.add_argument(
        "--soundfont", type=Path, metavar="FILE", help="a General MIDI .sf2 or .sf3"
    )
    output.add_argument("--force", action="store_true", help="write over an earlier take")
    add_server_option(parser)


def add_server_option(parser: ArgumentParser) -> None:
    """Working on a server."""
    parser.add_argument("--server", metavar="HOST:PORT", help="let this vbgm-server do the work")


def engine_for(options: Namespace) -> Engine:
    """The server that the user named, or this process."""
    if options.server:
        from vbgm.client import Client

        return Client(options.server)
    from vbgm import pipeline

    return pipeline


def clock_for(video: MediaFile | None, options: Namespace, fallback: Clock | None = None) -> Clock:
    """How to read the user's times on this picture. Also finds out early whether it is one."""
    clock = fallback or Clock()
    if video:
        from vbgm.media.source import probe

        header = probe(video)
        clock = Clock(
            header.frame_rate, header.duration_seconds, clock.start_timecode, header.timecode
        )
    return replace(clock, start_timecode=options.start_timecode or clock.start_timecode)


def given_options(options: Namespace, clock: Clock) -> dict[str, Any]:
    """The fields of a `Brief` that the user gave."""
    given = {
        name: getattr(options, name)
        for name in _BRIEF_OPTIONS
        if getattr(options, name) is not None
    }
    for name, text in (("start_seconds", options.start), ("end_seconds", options.end)):
        if text is not None:
            given[name] = clock.from_first_frame([text])[0]
    if options.hit or options.hits:
        try:
            hits: list[Hit] = parse_typed_hits(
                [text for text in options.hit if text.lower() != "none"], clock
            )
        except InputError as error:
            raise InputError(f"--hit: {error}") from error
        given["hits"] = (*hits, *(read_hits(options.hits, clock) if options.hits else ()))
    return given
