"""A cue at a glance: thumbnails, motion and cuts over a piano roll, on one time axis."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from vbgm.cue.analysis import MOTION_RATE_HZ
from vbgm.cue.parts import role_of
from vbgm.cue.score import Cue
from vbgm.exporting.report import clock, frames_late, headline
from vbgm.music.metre import METRES

Thumbnails = Sequence[tuple[float, NDArray[np.uint8]]]
_Band = tuple[int, int]
"""The top and bottom of one strip of the picture."""

WIDTH, LEFT, RIGHT = 1600, 76, 1584
_INK, _FAINT, _GRID, _PAPER = "#1d2330", "#6b7385", "#e3e6ec", "#ffffff"
_MET, _MISSED, _MOTION = "#d6336c", "#a9afbc", "#a5c8ef"
_MAJOR, _MINOR = "#fde8c8", "#d8d6f2"
# Okabe and Ito's colours, which stay apart for colour-blind readers.
_PART_COLOURS = {
    "drums": "#4d4d4d",
    "bass": "#0072b2",
    "piano": "#009e73",
    "guitar": "#e69f00",
    "strings": "#9ccbeb",
    "lead": "#d55e00",
}


def write_picture(cue: Cue, thumbnails: Thumbnails, path: Path) -> None:
    """Draw the cue as a PNG file. Strips with nothing to show are left out."""
    heights = {
        "picture": 86 * bool(thumbnails),
        "motion": 80 * bool(cue.rhythm.motion),
        "hits": 44 * bool(cue.sheet.hits),
        "scenes": 22 * any(scene.name for scene in cue.sheet.scenes),
        "bars": 36,
        "notes": 380,
        "drums": 70 * any(track.percussive for track in cue.score.tracks),
    }
    bands, top = {}, 44
    for name, height in heights.items():
        if height:
            bands[name], top = (top, top + height), top + height + 8
    canvas = _Canvas(cue, top + 22)
    for name, band in bands.items():
        canvas.text(LEFT - 8, sum(band) / 2, name, _FAINT, "rm")
    canvas.title()
    if "scenes" in bands:
        canvas.scenes(bands["scenes"])
    canvas.bars(bands["bars"], top - 8)
    canvas.notes(bands["notes"], percussive=False)
    canvas.time_axis(top)
    if "drums" in bands:
        canvas.notes(bands["drums"], percussive=True)
    if "picture" in bands:
        canvas.thumbnails(bands["picture"], thumbnails)
    if "motion" in bands:
        canvas.motion(bands["motion"])
    if "hits" in bands:
        canvas.hits(bands["hits"], bands.get("motion", bands["hits"])[0], top - 8)
    canvas.image.save(path, "PNG", compress_level=3)


class _Canvas:
    def __init__(self, cue: Cue, height: int) -> None:
        self._cue = cue
        self.image = Image.new("RGB", (WIDTH, height), _PAPER)
        self._draw = ImageDraw.Draw(self.image, "RGBA")
        self._font = ImageFont.load_default(13)
        self._written_to: dict[float, float] = {}

    def x(self, seconds: float) -> float:
        return LEFT + (RIGHT - LEFT) * min(max(seconds / self._cue.rhythm.duration_seconds, 0), 1)

    def text(self, x: float, y: float, text: str, colour: str = _INK, anchor: str = "lm") -> None:
        self._draw.text((x, y), text, colour, self._font, anchor)

    def label(self, x: float, y: float, *lines: str, colour: str = _INK) -> bool:
        """Write along a strip, and say so, unless that would run into the last label."""
        end = x + max(map(self._font.getlength, lines))
        if fits := x >= self._written_to.get(y, 0) and end <= WIDTH:
            self._written_to[y] = end + 8
            for row, line in enumerate(lines):
                self.text(x, y + 15 * row, line, colour)
        return fits

    def title(self) -> None:
        self._draw.text((LEFT, 22), headline(self._cue), _INK, ImageFont.load_default(18), "lm")
        x = RIGHT - 84 * len(self._cue.score.tracks)
        for track in self._cue.score.tracks:
            self._draw.rectangle((x, 17, x + 14, 27), _PART_COLOURS.get(role_of(track.name), _INK))
            self.text(x + 19, 22, track.name)
            x += 84

    def thumbnails(self, band: _Band, thumbnails: Thumbnails) -> None:
        height = band[1] - band[0]
        rows, columns, _ = thumbnails[0][1].shape
        count = max(round((RIGHT - LEFT) / (height * columns / rows)), 1)
        width = (RIGHT - LEFT) / count
        for slot in range(count):
            middle = (slot + 0.5) / count * self._cue.rhythm.duration_seconds
            _, pixels = min(thumbnails, key=lambda thumbnail: abs(thumbnail[0] - middle))
            small = Image.fromarray(pixels).resize(
                (round(width) - 2, height), Image.Resampling.LANCZOS
            )
            self.image.paste(small, (round(LEFT + slot * width), band[0]))

    def motion(self, band: _Band) -> None:
        rhythm, (top, bottom) = self._cue.rhythm, band
        heights = np.sqrt(np.array(rhythm.motion) / max(*rhythm.motion, 0.2)) * (bottom - top)
        curve = [(self.x((i + 0.5) / MOTION_RATE_HZ), bottom - h) for i, h in enumerate(heights)]
        self._draw.polygon(
            [(LEFT, bottom), (LEFT, curve[0][1]), *curve, (RIGHT, curve[-1][1]), (RIGHT, bottom)],
            _MOTION,
        )
        strongest = max([0.1, *(beat.saliency for beat in rhythm.visual_beats)])
        for beat in rhythm.visual_beats:
            x, height = (
                self.x(beat.seconds),
                0.6 * (bottom - top) * (beat.saliency / strongest) ** 0.5,
            )
            self._draw.line((x, bottom, x, bottom - height), "#2f6fb3")
        for span in rhythm.speech:
            self._draw.rectangle(
                (self.x(span.start_seconds), top, self.x(span.end_seconds), top + 15), "#ffe9a8"
            )
            self.label(self.x(span.start_seconds) + 3, top + 8, "speech")

    def hits(self, band: _Band, top: int, bottom: int) -> None:
        for hit in self._cue.sheet.hits:
            if 0 <= hit.seconds <= self._cue.rhythm.duration_seconds:
                x, colour = self.x(hit.seconds), _MISSED if hit.problem else _MET
                self._draw.line((x, top, x, bottom), colour + "90", 1 if hit.detected else 2)
                lines = [hit.label[:24], "not met", ""]
                if not hit.problem:
                    lines[1:] = f"{hit.bar} | {hit.beat:g}", f"{frames_late(hit, self._cue):+g} fr"
                self.label(x + 4, band[0] + 7, *lines, colour=_FAINT if hit.problem else _MET)

    def scenes(self, band: _Band) -> None:
        for scene in self._cue.sheet.scenes:
            left, right = self.x(scene.start_seconds), self.x(scene.end_seconds)
            colour = _GRID if scene.silent else _MINOR if scene.key.minor else _MAJOR
            self._draw.rectangle((left, band[0], max(right - 2, left), band[1]), colour)
            self.label(left + 4, sum(band) / 2, scene.name or scene.mood)

    def bars(self, band: _Band, bottom: int) -> None:
        sheet, tempo_map = self._cue.sheet, self._cue.sheet.tempo_map
        roomy = len(sheet.bars) < 200
        for index, plan in enumerate(sheet.bars):
            x = self.x(tempo_map.played_seconds[index])
            if roomy or plan.starts_section:
                self._draw.line((x, band[0], x, bottom), _FAINT if plan.starts_section else _GRID)
            theme = f"  {chr(ord('A') + plan.theme % 26)}" * plan.starts_section
            metre = "  {}/{}".format(*tempo_map.bars[tempo_map.lead_in_bars + index].metre) * (
                plan.ticks < METRES[plan.metre].ticks
            )
            self.label(
                x + 4,
                band[0] + 9,
                f"{tempo_map.lead_in_bars + index + 1}{theme}{metre}",
                colour=_FAINT,
            )
            chart, key = self._cue.brief.chords, sheet.scene_of(index).key
            names = (
                str(chart.as_written(chord, key) if chart else chord.spelled(key))
                for chord in map(plan.harmony_at, plan.chord_ticks)
            )
            # The font has no ø. A long symbol pushes the next one down a row.
            text = " ".join(names).replace("ø7", "m7b5").replace("ø", "m7b5") * bool(plan.parts)
            if not self.label(x + 4, band[0] + 26, text) and roomy:
                self.label(x + 4, band[0] + 40, text)

    def notes(self, band: _Band, *, percussive: bool) -> None:
        tracks = [track for track in self._cue.score.tracks if track.percussive == percussive]
        used = sorted({note.pitch for track in tracks for note in track.notes}) or [60]
        pitches = used if percussive else range(used[0] - 2, used[-1] + 3)
        height = (band[1] - band[0]) / len(pitches)
        rows = {pitch: band[1] - (row + 1) * height for row, pitch in enumerate(pitches)}
        seconds_at = self._cue.sheet.tempo_map.seconds_at
        # Long notes first, so that pads do not hide what plays over them.
        for track in sorted(tracks, key=lambda each: each.name != "strings"):
            colour = _PART_COLOURS.get(role_of(track.name), _INK)
            for note in track.notes:
                left, top = self.x(seconds_at(note.onset_pulses)), rows[note.pitch]
                right = (
                    left + 2 if percussive else max(self.x(seconds_at(note.end_pulses)) - 1.5, left)
                )
                box = (left, top, right, top + max(min(height, 12) - 1.5, 1))
                self._draw.rectangle(box, f"{colour}{min(60 + 2 * note.velocity, 255):02x}")

    def time_axis(self, top: int) -> None:
        duration = self._cue.rhythm.duration_seconds
        step = next(s for s in (1, 2, 5, 10, 30, 60, 120, 300, 600, 1800) if duration / s < 17)
        self._draw.line((LEFT, top - 4, RIGHT, top - 4), _FAINT)
        for seconds in range(0, int(duration) + 1, step):
            self._draw.line((self.x(seconds), top - 4, self.x(seconds), top), _FAINT)
            self.text(self.x(seconds), top + 9, clock(seconds)[:-4], _FAINT, "mm")
