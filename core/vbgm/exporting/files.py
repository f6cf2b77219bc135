"""The export stage: a cue in, files out."""

import json
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial
from math import ceil
from pathlib import Path

from vbgm.audio.cue_plan import plan_of
from vbgm.audio.files import write_audio
from vbgm.audio.loudness import SAMPLE_RATE
from vbgm.audio.mix.voices import OwnVoices
from vbgm.audio.wav import PLAIN, WavFormat
from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import Brief
from vbgm.cue.files import CUE_SUFFIX, cue_to_json
from vbgm.cue.levels import video_gain
from vbgm.cue.score import Cue
from vbgm.exporting.cue_sheet import write_cue_sheet
from vbgm.exporting.layers import join_intro, layer_plans, layer_suffix, write_layers_json
from vbgm.exporting.midi import write_midi
from vbgm.exporting.picture import Thumbnails, write_picture
from vbgm.exporting.pieces import piece_suffix
from vbgm.exporting.video import write_video
from vbgm.exporting.video.soundtrack import Soundtrack
from vbgm.media.file import MediaFile
from vbgm.media.timelines.names import DUCKING_SUFFIX, TIMELINE_FORMATS, stem_suffix
from vbgm.support.progress import Progress
from vbgm.support.timecode import standard_rate, stated_frame

_STEM = "take"
AUDIBLE = {"wav", "ogg", "flac", "stems", "video", *TIMELINE_FORMATS}


def wav_format(picture: Analysis, brief: Brief, bit_depth: int) -> WavFormat:
    """With the picture's timecode. The user's stands in for a video's, but not for a timeline's."""
    rate = standard_rate(picture.frame_rate)
    timecode = picture.timecode if picture.shots else brief.start_timecode or picture.timecode
    return WavFormat(bit_depth, ceil(stated_frame(timecode, rate) * SAMPLE_RATE / rate))


def write_files(
    cue: Cue,
    folder: Path,
    formats: Collection[str],
    *,
    video: MediaFile | None,
    thumbnails: Thumbnails,
    soundfont: Path | None,
    progress: Progress,
    origin_seconds: float = 0.0,
    pieces: Mapping[str, Cue],
    title: str,
    voices: OwnVoices | None = None,
    cached: bool = False,
    form: WavFormat = PLAIN,
) -> tuple[dict[str, Path], list[str]]:
    """Write the cue file and `formats` into an empty folder.

    Returns the files by their suffix, and lines for the summary.
    """

    def path(suffix: str) -> Path:
        return folder / f"{_STEM}{suffix}"

    notes: list[str] = []
    play = partial(write_audio, soundfont=soundfont, progress=progress, own=voices)
    path(CUE_SUFFIX).write_bytes(cue_to_json(cue))
    if "mid" in formats:
        write_midi(cue, path(".mid"))
    if "png" in formats:
        write_picture(cue, thumbnails, path(".png"))
    if "musicxml" in formats:
        from vbgm.exporting.notation.musicxml import write_musicxml

        write_musicxml(cue, path(".musicxml"))
    if not AUDIBLE.isdisjoint(formats):
        plan, wav = plan_of(cue), path(".wav")
        stems = [path(f".stem-{name}.wav") for name in plan.stems if "stems" in formats]
        timed = not {*TIMELINE_FORMATS}.isdisjoint(formats)
        free = [path(stem_suffix(name)) for name in plan.stems if timed]
        level = play(plan, wav, stems, cached=cached, form=form, unducked=free)
        notes.append(str(level))
        if timed:
            path(DUCKING_SUFFIX).write_text(json.dumps(level.ducking))
        for kind in {"ogg", "flac"}.intersection(formats):
            # Importing it loads libsndfile, which nothing else needs.
            from vbgm.audio.ogg_flac import encode

            encode(wav, path(f".{kind}"), plan.music_samples if plan.loop else None, form)
        if video and "video" in formats:
            own_gain = video_gain(cue.brief.levels)
            sound = Soundtrack(video, wav, origin_seconds, plan.duration_seconds, own_gain)
            _, changes = write_video(
                sound, path(".scored"), progress, replace_audio=cue.brief.replace_audio
            )
            notes += changes
        if "wav" not in formats:
            wav.unlink()
    untimed = WavFormat(form.bit_depth)
    for name, piece in pieces.items():
        # An intro is written as a loop, for its turn to the first chord, and is played once.
        plan = replace(plan_of(piece), loop=piece.brief.loop and name != "intro")
        play(plan, path(piece_suffix(name)), (), form=untimed)
    if "layers" in formats:
        for name, plan in layer_plans(cue):
            play(plan, path(layer_suffix(name)), (), form=untimed)
        write_layers_json(cue, plan.music_samples, path(".layers.json"))
        calm = path(layer_suffix("calm"))
        join_intro(path(piece_suffix("intro")), calm, plan.music_samples, untimed)
    if "cuesheet" in formats:
        write_cue_sheet(cue, title, path(".cuesheet.csv"))
    return {file.name.removeprefix(_STEM): file for file in sorted(folder.iterdir())}, notes
