"""Synthetic videos whose cuts, motion and sound are known."""

from fractions import Fraction

import av
import cv2
import numpy as np

from vbgm.vision.watcher import Watcher


def scene(seed, size=(320, 180)):
    """A textured picture that is unlike any other seed's."""
    rng = np.random.default_rng(seed)
    coarse = cv2.resize(rng.uniform(0, 255, (5, 9, 3)), size, interpolation=cv2.INTER_CUBIC)
    fine = cv2.resize(rng.uniform(-60, 60, (18, 32, 1)), size, interpolation=cv2.INTER_CUBIC)
    return (0.8 * coarse + 25 + fine[..., None]).clip(0, 255).astype(np.uint8)


def panned(picture, heights):
    """The picture, moved right by that many of its own heights."""
    # This gives the pixels of `cv2.warpAffine` in a third of the time.
    height, width = picture.shape[:2]
    whole, part = divmod(float(np.float32(heights * height)) % (2 * width), 1)
    wide = cv2.copyMakeBorder(picture, 0, 0, int(whole) + 1, 0, cv2.BORDER_REFLECT)
    return cv2.addWeighted(wide[:, 1 : width + 1], 1 - part, wide[:, :width], part, 0)


def edit(seconds, cuts=(), *, fps=24, speed=0.05, size=(320, 180)):
    """Frames of slowly panning shots, with a cut on the first frame at or after each time."""
    scenes = [scene(shot, size) for shot in range(len(cuts) + 1)]
    for index in range(round(seconds * fps)):
        now = float(index / fps)
        yield panned(scenes[sum(now >= cut - 1e-6 for cut in cuts)], speed * now)


def write_video(
    path,
    frames,
    *,
    fps=24,
    codec="libx264",
    pixels="yuv420p",
    times=None,
    sound=None,
    layout="mono",
    prepare=None,
    options=None,
    container_options=None,
):
    """Encode RGB frames. `times` gives each its own; `sound` is mono, at 48 kHz."""
    frames = list(frames)
    if options is None:
        options = {"preset": "veryfast", "crf": "20"} if codec == "libx264" else {}
    unit = 1 / Fraction(fps) if times is None else Fraction(1, 1000)
    with av.open(f"file:{path}", "w", options=container_options or {}) as output:
        stream = output.add_stream(codec, Fraction(fps), options)
        stream.height, stream.width = frames[0].shape[:2]
        stream.pix_fmt, stream.codec_context.time_base = pixels, unit
        if prepare:
            prepare(stream)
        if sound is not None:
            audio = output.add_stream(
                "libopus" if path.suffix in (".webm", ".ogg") else "aac", 48000, layout=layout
            )
        for index, picture in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(
                picture, format="rgb24" if picture.shape[2] == 3 else "rgba"
            )
            frame.pts, frame.time_base = (
                index if times is None else round(times[index] * 1000),
                unit,
            )
            output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
        if sound is not None:
            block = av.AudioFrame.from_ndarray(
                np.tile(sound.astype(np.float32), (audio.layout.nb_channels, 1)), "fltp", layout
            )
            block.sample_rate, block.pts = 48000, round((times[0] if times else 0) * 48000)
            output.mux(audio.encode(block))
            output.mux(audio.encode(None))
    return path


def watch(frames, fps=24, known_cuts=()):
    """The rhythm of RGB frames."""
    watcher = Watcher()
    for index, picture in enumerate(frames):
        watcher.see(index / fps, av.VideoFrame.from_ndarray(picture, format="rgb24"))
    return watcher.finish((index + 1) / fps, fps, known_cuts)
