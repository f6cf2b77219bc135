"""The cue sheet that a client or a broadcaster asks for, as CSV. It says only what was checked."""

import csv
import re
from collections.abc import Iterator
from itertools import accumulate, groupby
from math import ceil
from pathlib import Path

from vbgm.cue.parts import role_of
from vbgm.cue.score import Cue
from vbgm.exporting.report import NOMINAL_FRAME_RATE
from vbgm.models.model import Model, load_model, shipped_models
from vbgm.models.themes.known_tunes import KNOWN_TUNES_FILE, REFUSED_RUN, SHORTEST_RUN
from vbgm.support.errors import InputError
from vbgm.support.timecode import exact_rate, stated_frame, timecode_of

_LEARNED_FROM = {
    "band": "About 10,000 MIDI files and scores. Most are transcriptions of commercial songs (the"
    " Lakh MIDI Dataset and POP909), whose writers were not asked. The rest are public-domain or"
    " openly licensed music.",
    "nes": "About 2,500 pieces from commercial NES games (NES-MDB), whose writers were not asked."
    " Its tunes also draw on what the band model learned from: transcriptions of commercial songs,"
    " and public-domain or openly licensed music.",
}
_OWN_MODEL = "Not recorded: it is a model that the user trained, perhaps from one of vbgm's."
_CHECK = (
    "The tune alone was compared with {}, by interval and rhythm in any key. The figure can be too"
    " high, but not too low. Near matches, the other parts and all other music were not checked."
    " This is no clearance of rights."
)


def write_cue_sheet(cue: Cue, title: str, path: Path) -> None:
    """A row for each stretch of music between silences."""
    stretches = list(_stretches(cue))
    rows = []
    for number, bars in enumerate(stretches, start=1):
        run, check = _shared_run(cue, bars)
        rows.append(
            {
                "Cue": number,
                "Title": _as_text(f"{title}, cue {number}"),
                **_times(cue, bars),
                "Use": "Background instrumental" + ", looped" * cue.brief.loop,
                "Model": _as_text(f"vbgm {Path(cue.brief.model).name} {cue.model_hash[:12]}"),
                "The model learned from": _LEARNED_FROM.get(cue.brief.model.lower(), _OWN_MODEL),
                "Tune": _authorship(cue, bars),
                "Longest run shared with a training tune": run,
                "What was checked": check,
            }
        )
    # Excel reads a file with no byte-order mark in the system's own code page.
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), quoting=csv.QUOTE_ALL)
        writer.writeheader()
        writer.writerows(rows)


def _as_text(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    text = re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text).strip()
    return "'" * text.startswith(("=", "+", "-", "@")) + text


def _stretches(cue: Cue) -> Iterator[range]:
    sheet = cue.sheet
    for silent, bars in groupby(range(len(sheet.bars)), key=lambda bar: sheet.scene_of(bar).silent):
        if not silent:
            first, *rest = bars
            yield range(first, first + len(rest) + 1)


def _times(cue: Cue, bars: range) -> dict[str, str]:
    """Out is the first frame after the music, as in an edit list."""
    sheet, rate = cue.sheet, exact_rate(cue.rhythm.frame_rate or NOMINAL_FRAME_RATE)
    start_timecode = cue.brief.start_timecode or cue.rhythm.timecode
    origin, drop = stated_frame(start_timecode, rate), ";" in (start_timecode or "")
    start = sheet.tempo_map.played_seconds[bars.start]
    silences = (s.start_seconds for s in sheet.scenes if s.silent and s.start_seconds > start)
    first, last = round(start * rate), ceil(min([sheet.end_seconds, *silences]) * rate - 0.01)
    return {
        "In": timecode_of(origin + first, rate, drop=drop),
        "Out": timecode_of(origin + last, rate, drop=drop),
        "Length": timecode_of(last - first, rate, drop=drop),
        "Seconds": f"{float((last - first) / rate):.2f}",
        "Frame rate": f"{float(rate):.5g} fps" + " (no picture)" * (not cue.rhythm.frame_rate),
    }


def _authorship(cue: Cue, bars: range) -> str:
    plans = cue.sheet.bars[bars.start : bars.stop]
    if cue.plays_users_tune and any(plan.tune_bars or plan.taken is not None for plan in plans):
        words = ["The user's own, with passages by the model. Its rights were not checked"]
    elif not _tune(cue, bars):
        words = ["None"]
    elif any(plan.taken is not None for plan in plans):
        words = ["Written by the model, on the theme of an earlier cue"]
    else:
        words = ["Written by the model"]
    if any(plan.tune_edited for plan in plans):
        words.append("The user has changed some of its notes")
    elif any(lock.parts for lock in cue.brief.locks):
        # An earlier release kept no record of edits, but it locked the parts that had them.
        words.append("Some parts are locked, and may have the user's own notes")
    if cue.brief.chords or any(plan.users_chords for plan in plans):
        words.append("The user gave chords")
    return ". ".join(words) + "."


def _tune(cue: Cue, bars: range) -> list[tuple[int, int]]:
    """The tick and pitch of each note of the lead, whoever plays it."""
    tempo_map, starts = cue.sheet.tempo_map, [0, *accumulate(p.ticks for p in cue.sheet.bars)]
    placed = (
        (*tempo_map.nearest_place(note.onset_pulses), note.pitch)
        for track in cue.score.tracks
        for note in track.notes
        if role_of(note.role or track.name) == "lead"
    )
    line = sorted((starts[bar] + tick, pitch) for bar, tick, pitch in placed if bar in bars)
    return list(dict(line).items())


def _shared_run(cue: Cue, bars: range) -> tuple[str, str]:
    """The figure, from the notes as they are now, and what it does and does not show."""
    if not (line := _tune(cue, bars)):
        return "Not checked", "Only a tune can be checked, and this cue has none."
    try:
        model = load_model(cue.brief.model)
    except InputError:
        return "Not checked", "The model that wrote it could not be opened."
    notes = model.longest_known_run(line)[0]
    figure = f"{notes} notes" + " or more" * (notes == REFUSED_RUN)
    return figure if notes else f"Under {SHORTEST_RUN} notes", _CHECK.format(_indexed(cue, model))


def _indexed(cue: Cue, model: Model) -> str:
    if cue.brief.model.lower() not in shipped_models():
        own = (model.folder / KNOWN_TUNES_FILE).exists()
        return "the training tunes of " + (
            "this model and vbgm's" if own else "vbgm's, not this one"
        )
    current = cue.model_hash == model.hash
    return "the model's training tunes" if current else "the training tunes of vbgm's present model"
