"""A MIDI item and an audio item, as the files that the options ``tune`` and ``like`` take."""

import wave
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from mido import Message, MetaMessage, MidiFile, MidiTrack

from vbgm.hosts.jobs.answers import Json
from vbgm.media.file import MediaFile
from vbgm.media.sound import Samples, read_sound
from vbgm.music.tempo import PULSES_PER_BEAT
from vbgm.support.errors import InputError, check_range

_RATE = 22_050
# FFmpeg's filter slows sound down by no more than this.
_SLOWEST = 0.5


def write_tune(tune: Json, path: Path) -> None:
    """The notes that are not muted, as a MIDI file."""
    numerator, denominator = tune["metre"]
    events = []
    for start, end, pitch, velocity, channel, muted in tune["notes"]:
        if not muted:
            onset = max(round(start * PULSES_PER_BEAT), 0)
            release = max(round(end * PULSES_PER_BEAT), onset + 1)
            events += [(onset, velocity, pitch, channel), (release, 0, pitch, channel)]
    track = MidiTrack([MetaMessage("time_signature", numerator=numerator, denominator=denominator)])
    now = 0
    for pulses, velocity, pitch, channel in sorted(events):
        track.append(
            Message("note_on", channel=channel, note=pitch, velocity=velocity, time=pulses - now)
        )
        now = pulses
    MidiFile(ticks_per_beat=PULSES_PER_BEAT, tracks=[track]).save(path)


def write_temp_track(item: Json, path: Path) -> None:
    """The stretch of its file that the item plays, at the item's speed and pitch."""
    check_range("the temp track's rate", item["rate"], 0.1, 10)
    transposition = 2 ** (item["semitones"] / 12)
    # The file's sample rate transposes it, and so changes its speed; the filter does the rest.
    speed = item["rate"] / transposition
    if speed < _SLOWEST:
        raise InputError("the temp track is stretched to over twice its length; glue it first")
    graph = av.filter.Graph()
    source = graph.add_abuffer(
        sample_rate=_RATE, format="fltp", layout="stereo", time_base=Fraction(1, _RATE)
    )
    stretch = [graph.add("atempo", str(speed))] if abs(speed - 1) > 1e-6 else []
    graph.link_nodes(source, *stretch, graph.add("aformat", "s16"), graph.add("abuffersink"))
    graph.configure()
    with wave.open(str(path), "wb") as file:
        file.setparams((2, 2, round(_RATE * transposition), 0, "NONE", ""))
        for block in _shown(item):
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(block), "fltp", "stereo")
            frame.sample_rate = _RATE
            graph.push(frame)
            for ready in _pulled(graph):
                file.writeframes(ready.to_ndarray().tobytes())


def _shown(item: Json) -> Iterator[Samples]:
    skipped = round(item["source_start_seconds"] * _RATE)
    samples = skipped + round(item["seconds"] * item["rate"] * _RATE)
    file = MediaFile.at(Path(item["path"]))
    for block in read_sound(file, origin_seconds=None, rate=_RATE, samples=samples, block=_RATE):
        if skipped < block.shape[1]:
            yield block[:, max(skipped, 0) :]
        skipped -= block.shape[1]


def _pulled(graph: av.filter.Graph) -> Iterator[av.AudioFrame]:
    while True:
        try:
            frame = graph.pull()
        except av.BlockingIOError:
            return
        assert isinstance(frame, av.AudioFrame)
        yield frame
