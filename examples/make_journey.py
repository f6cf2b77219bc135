"""Draw ``journey.mp4``: six shots that start calm, race, and come to rest."""

from collections.abc import Callable
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageDraw

WIDTH, HEIGHT, FRAME_RATE = 640, 360, 24
# Drawn larger and scaled down, for smooth edges and slow motion that does not step.
SCALE = 3

Colour = tuple[int, int, int]


class Frame:
    """A sky to draw on, in the video's own coordinates."""

    def __init__(self, top: Colour, bottom: Colour) -> None:
        column = np.linspace(top, bottom, HEIGHT).astype(np.uint8)[:, None]
        self.image = Image.fromarray(column).resize((WIDTH * SCALE, HEIGHT * SCALE))
        self._draw = ImageDraw.Draw(self.image)

    def disc(self, x: float, y: float, radius: float, colour: Colour) -> None:
        """A filled circle."""
        self._draw.circle((x * SCALE, y * SCALE), radius * SCALE, colour)

    def shape(self, points: list[tuple[float, float]], colour: Colour) -> None:
        """A filled polygon."""
        self._draw.polygon([(x * SCALE, y * SCALE) for x, y in points], colour)

    def box(self, x: float, y: float, width: float, height: float, colour: Colour) -> None:
        """A filled rectangle."""
        self.shape([(x, y), (x + width, y), (x + width, y + height), (x, y + height)], colour)

    def ridge(
        self, level: float, swing: float, length: float, shift: float, colour: Colour
    ) -> None:
        """Hills or waves, filled to the bottom."""
        across = np.arange(0, WIDTH + 4, 4.0)
        phase = (across + shift) / length
        heights = level + swing * (np.sin(phase) + 0.45 * np.sin(2.3 * phase + level))
        self.shape([(0, HEIGHT), *zip(across, heights, strict=True), (WIDTH, HEIGHT)], colour)


def dawn(seconds: float) -> Frame:
    """The sun rises over hills."""
    frame = Frame((96, 132, 200), (255, 200, 140))
    frame.disc(420, 190 - 9 * seconds, 36, (255, 244, 200))
    for depth, colour in enumerate([(176, 140, 160), (112, 100, 140), (52, 62, 96)]):
        frame.ridge(205 + 45 * depth, 20, 70, 4 * (depth + 1) * seconds, colour)
    return frame


def sailing(seconds: float) -> Frame:
    """A boat drifts."""
    frame = Frame((120, 196, 240), (236, 248, 252))
    x, y = 150 + 16 * seconds, 168 + 3 * np.sin(2 * seconds)
    frame.ridge(160, 2, 18, 9 * seconds, (60, 150, 196))
    frame.shape([(x, y - 12), (x, y - 120), (x + 66, y - 12)], (250, 90, 70))
    frame.shape(
        [(x - 50, y - 6), (x + 76, y - 6), (x + 52, y + 22), (x - 34, y + 22)], (70, 44, 40)
    )
    for depth in range(5):
        frame.ridge(
            186 + 36 * depth,
            5,
            24,
            (12 - 7 * depth) * seconds,
            (44 - 8 * depth, 130 - 16 * depth, 184 - 14 * depth),
        )
    return frame


def forest(seconds: float) -> Frame:
    """Trees rush past."""
    frame, rng = Frame((206, 236, 190), (250, 250, 210)), np.random.default_rng(1)
    for depth, colour in enumerate([(130, 186, 120), (60, 136, 84), (20, 78, 56)]):
        for place, height in rng.uniform((0, 90), (1400, 190), (22 - 6 * depth, 2)):
            x, ground = (place - 190 * (depth + 1) * seconds) % 1400 - 100, 250 + 50 * depth
            frame.shape(
                [
                    (x - height / 4, ground),
                    (x, ground - height * (1 + depth / 3)),
                    (x + height / 4, ground),
                ],
                colour,
            )
        frame.box(0, 248 + 50 * depth, WIDTH, HEIGHT, colour)
    return frame


def city(seconds: float) -> Frame:
    """Towers rush the other way."""
    frame, rng = Frame((70, 30, 110), (250, 120, 120)), np.random.default_rng(2)
    for depth, colour in enumerate([(110, 56, 120), (36, 22, 66)]):
        for tower, height in enumerate(rng.uniform(110, 310 - 70 * depth, 14)):
            x = (100 * tower + 300 * (depth + 1) * seconds) % 1400 - 100
            frame.box(x, HEIGHT - height, 76, height, colour)
            for row, column in np.argwhere(rng.random((int(height // 26), 3)) < 0.5):
                frame.box(
                    x + 10 + 22 * column, HEIGHT - height + 10 + 26 * row, 12, 13, (255, 220, 120)
                )
    return frame


def stars(seconds: float) -> Frame:
    """A flight among planets."""
    frame, rng = Frame((6, 30, 60), (10, 80, 110)), np.random.default_rng(3)
    for angle, start, tint in rng.random((130, 3)):
        nearness = np.exp(3.4 * ((start + 0.55 * seconds) % 1))
        x, y = 14 * nearness * np.cos(6.283 * angle), 14 * nearness * np.sin(6.283 * angle)
        frame.disc(
            WIDTH / 2 + x,
            HEIGHT / 2 + y,
            0.9 * nearness,
            (int(120 + 135 * tint), 220, int(255 - 120 * tint)),
        )
    return frame


def night(seconds: float) -> Frame:
    """The moon over mountains."""
    frame = Frame((24, 30, 84), (120, 110, 180))
    for x, y in np.random.default_rng(4).random((60, 2)):
        frame.disc(x * WIDTH + seconds, y * 220, 1, (240, 240, 255))
    frame.disc(170 + 3 * seconds, 100 - 2 * seconds, 42, (250, 246, 220))
    frame.ridge(250, 36, 52, 3 * seconds, (48, 46, 100))
    frame.ridge(315, 14, 90, 6 * seconds, (16, 18, 48))
    return frame


SHOTS: list[tuple[Callable[[float], Frame], int]] = [
    *[(dawn, 110), (sailing, 107), (forest, 81)],
    *[(city, 52), (stars, 83), (night, 167)],
]

if __name__ == "__main__":
    with av.open(str(Path(__file__).with_name("journey.mp4")), "w") as video:
        stream = video.add_stream("libx264", FRAME_RATE, {"crf": "27"})
        stream.width, stream.height = WIDTH, HEIGHT
        for shot, frames in SHOTS:
            for index in range(frames):
                image = np.asarray(shot(index / FRAME_RATE).image.reduce(SCALE))
                video.mux(stream.encode(av.VideoFrame.from_ndarray(image, format="rgb24")))
        video.mux(stream.encode(None))
