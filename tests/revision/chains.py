"""Random chains of revisions, each step checked without the code that makes it.

A chain starts from one of a few short cues, locks or edits some of it, and then changes it. The
test and ``python -m benchmarks.chains`` both run these.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from random import Random
from typing import Any
from unittest import mock

from vbgm import pipeline
from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import Brief
from vbgm.cue.checks import check_cue
from vbgm.cue.files import cue_from_json, cue_to_json
from vbgm.cue.scenes import scene_words
from vbgm.cue.score import Cue
from vbgm.cue.segments import Segment, retime
from vbgm.cue.tune import Tune
from vbgm.exporting.report import summary
from vbgm.inputs.option_values import read_values
from vbgm.inputs.requests import revise_request, score_request
from vbgm.media.file import MediaFile
from vbgm.models.model import load_model
from vbgm.music.harmony import Key
from vbgm.music.notes import Note
from vbgm.revision.edits.cue import with_notes
from vbgm.support.errors import InputError

TESTS = Path(__file__).parent.parent
SMALL_MODEL = str(TESTS / "stored" / "format1")
CHANGES_IN_A_CHAIN = 4
TUNES = [
    Tune(tuple(Note(960 * beat, 900, pitch, 80) for beat, pitch in enumerate(pitches)), key)
    for pitches, key in (
        ([60, 64, 67, 72, 71, 67, 62, 67, 69, 65, 60], Key(0, minor=False)),
        ([62, 65, 69, 62], Key(2, minor=True)),
    )
]
# A "picture" is that many seconds of the example, and a "melody" is one of the tunes.
STARTS: list[dict[str, Any]] = [
    {"duration": 16},
    {"duration": 18, "scene": "6-9=silent"},
    {"duration": 12, "loop": True},
    {"duration": 14, "loop": True, "scene": "5-8=silent"},
    {"duration": 18, "tempo": 120, "hit": ["5.3=stop", "15.4=end"]},
    {"duration": 16, "scene": ["0-6=energetic", "6-16=calm, key:Eb"]},
    {"duration": 14, "chords": "C G Am F", "swing": 0.6},
    {"duration": 15, "melody": 0, "instruments": "piano,bass"},
    {"duration": "6bars", "metre": "3/4"},
    {"duration": 20, "start": 2.2, "end": 16, "instruments": "piano"},
    {"picture": 16},
    {"picture": 20, "hit": [10.5], "start": 1, "scene": "14-17=silent"},
]
WORDS = ["silent", "silent", "sad", "energetic, rock", "piano", "build", "key:F#", "tempo:84"]
Change = dict[str, Any]
FOR_BARS: list[Change] = [{"tempo": 90}, {"mood": "dark"}, {"key": "A"}]
Played = list[tuple[int, int, int, int]]


class ChainError(AssertionError):
    """A revision broke a promise."""


@dataclass(frozen=True)
class Step:
    """A change, and why it was refused if it was."""

    change: Change
    refusal: str = ""


def chain(seed: int, model: str = SMALL_MODEL) -> Iterator[Step]:
    """Make and check one chain. A fault is raised, with the steps that led to it in its notes."""
    rng = Random(seed)
    start = (rng.randrange(len(STARTS)), rng.randrange(3), model)
    history: list[object] = [STARTS[start[0]] | {"seed": start[1]}]
    # Opening a model's folder takes longer than revising a short cue.
    with mock.patch.object(pipeline, "load_model", _model):
        try:
            cue = _first_cue(*start)
            for number in range(1 + CHANGES_IN_A_CHAIN):
                history.append(change := _change(cue, rng) if number else _keeping(cue, rng))
                try:
                    cue = _checked(cue, change, rng.randrange(1000))
                    yield Step(change)
                except InputError as refusal:
                    _require(len(str(refusal).splitlines()) == 1, "a refusal is one line")
                    _require(not change.keys() & {"lock", "unlock"}, f"refused: {refusal}")
                    yield Step(change, str(refusal))
            _require(cue_from_json(cue_to_json(cue), "it") == cue, "the cue reopens as it was")
        except Exception as error:
            error.add_note("\n".join([f"Chain {seed}:", *map(str, history)]))
            raise


_model = cache(load_model)


@cache
def _example() -> Analysis:
    return pipeline.analyse(MediaFile.at(TESTS.parent / "examples" / "journey.mp4"))


@cache
def _first_cue(index: int, seed: int, model: str) -> Cue:
    options: Change = STARTS[index] | {"genre": "pop", "seed": seed, "model": model}
    seconds, tune = options.pop("picture", None), options.pop("melody", None)
    picture = retime(_example(), [Segment(0, seconds)]) if seconds else None
    job = score_request(picture, read_values(options, "score")).job
    assert job.brief
    assert isinstance(job.picture, Analysis)
    return pipeline.score(
        job.picture, replace(job.brief, tune=None if tune is None else TUNES[tune])
    )


def _bars(cue: Cue, rng: Random) -> str:
    """A few bars, more often than by chance with a closing chord among them; at times, all."""
    count, first = len(cue.sheet.bars), cue.sheet.tempo_map.lead_in_bars + 1
    closings = [bar for bar, plan in enumerate(cue.sheet.bars) if plan.final]
    last = rng.choice(closings) if closings and rng.random() < 0.3 else rng.randrange(count)
    length = rng.choice([1, 1, 1, 2, 2, 3, 4, count])
    return f"{first + max(last - length + 1, 0)}-{first + last}"


def _keeping(cue: Cue, rng: Random) -> Change:
    part = rng.choice(cue.sheet.instruments)
    kinds: list[Change] = [
        {"lock": _bars(cue, rng)},
        {"lock": f"{_bars(cue, rng)},{_bars(cue, rng)}"},
        {"lock": _bars(cue, rng), "parts": part},
        {"edit": (part, rng.randrange(1000))},
    ]
    return rng.choice(kinds)


def _change(cue: Cue, rng: Random) -> Change:
    seconds = cue.rhythm.duration_seconds
    at, later = sorted(round(rng.uniform(0, seconds), 2) for _ in range(2))
    kept = [(0, at), (later, seconds)], [(at, seconds)], [(0, later)], [(at, seconds), (0, at)]
    whole = not (cue.brief.start_seconds or cue.brief.end_seconds)
    words, for_bars = rng.choice(WORDS), rng.choice(FOR_BARS)
    kinds: list[list[Any]] = [
        [_keeping(cue, rng)] * 4 + [{"unlock": _bars(cue, rng)}, {"unlock": "all"}],
        [{"scene": f"{at}-{at + rng.uniform(0.5, 5):.2f}={words}"}] * 4 + [{"scene": "none"}],
        [{"hit": [f"{at}={rng.choice(['accent', 'stop', 'section'])}"]}, {"hit": f"{later}=end"}],
        [{"duration": round(rng.uniform(4, 24), 1)}] * 3
        + [{"duration": f"{rng.randint(3, 9)}bars"}] * whole,
        [{"recut": spans} for spans in kept] if cue.rhythm.motion else [{"duration": later + 3}],
        [{"loop": not cue.brief.loop}],
        [{"key": rng.choice(["D", "F", "F#", "Bb", "Am", "Em", "auto"])}],
        [{"tempo": rng.choice([70, 96, 132, 170, "100-112", "auto"])}],
        [{"start": min(at, seconds / 3)}, {"end": max(later, seconds / 2)}]
        * (not cue.brief.bar_count)
        + [{"end": "auto"}],
        [
            {},
            {"bars": _bars(cue, rng)},
            {
                "bars": _bars(cue, rng),
                **for_bars,
            },
            {"mood": rng.choice(["sad", "energetic", "calm"])},
            {"genre": rng.choice(["jazz", "ambient"])},
            {"instruments": rng.choice(["piano", "drums,bass,guitar,lead"])},
            {"metre": rng.choice(["3/4", "6/8", "4/4"])},
            {"swing": rng.choice([0, 1])},
            {"chords": rng.choice(["Dm7 G7 Cmaj7 A7", "none"])},
            {"tune": "none"},
            {"melody": rng.randrange(len(TUNES))},
        ],
    ]
    # The last kind has the most in it, and one change in five is two at once.
    first: Change = rng.choice(rng.choice([*kinds, kinds[-1]]))
    second: Change = rng.choice(rng.choice(kinds))
    alone = {"lock", "unlock", "edit", "bars", "recut"} & {*first, *second}
    return first if alone or rng.random() < 0.8 else first | second


def _edited(cue: Cue, part: str, seed: int) -> list[Note]:
    """A part with one note gone, one at another pitch, and one played in, off the grid."""
    rng = Random(seed)
    notes = list(next(track.notes for track in cue.score.tracks if track.name == part))
    if len(notes) > 1:
        notes.pop(rng.randrange(len(notes)))
        at = rng.randrange(len(notes))
        notes[at] = replace(notes[at], pitch=notes[at].pitch + 1)
    starts = cue.sheet.tempo_map.played_pulses
    bar = rng.choice([bar for bar, plan in enumerate(cue.sheet.bars) if plan.parts])
    onset = rng.randrange(starts[bar], starts[bar + 1])
    return [*notes, Note(onset, rng.choice([100, 900, 4000]), rng.choice([30, 61, 100]), 99)]


def _checked(cue: Cue, change: Change, seed: int) -> Cue:
    options, picture = dict(change), None
    if "edit" in options:
        part, edit = options.pop("edit")
        notes = _edited(cue, part, edit)
        before, (cue, _) = cue, with_notes(cue, {part: notes}, "the file")
        held = {(name, bar) for bar, parts in notes_locked(cue).items() for name in parts}
        old, new = (notes_by_bar(each) for each in (before, cue))
        changed = {(part, bar) for bar in new if old[bar].get(part) != new[bar].get(part)}
        _require(bool(changed) and changed <= held, "an edit is locked")
        options["gain"] = cue.brief.gain_db
    if spans := options.pop("recut", None):
        picture = retime(cue.rhythm, [Segment(a, max(b - a, 0.5)) for a, b in spans])
    tune = {"tune": TUNES[options.pop("melody")]} if "melody" in options else {}
    options |= {"gain": 0} if tune else {}
    job = revise_request(cue, read_values(options, "revise"), picture).job
    assert job.brief
    assert job.cue
    assert job.picture is None or isinstance(job.picture, Analysis)
    revised, lines = pipeline.revise(
        job.cue,
        job.brief.with_given(seed=seed, **tune),
        analysis=job.picture,
        bars=job.bars,
        parts=job.parts,
        placed=job.placed,
    )
    try:
        check_cue(revised)
    except InputError as error:
        raise ChainError(f"the cue would not open: {error}") from error
    # A hit that a lock has kept out is played once the lock is gone.
    freed = "unlock" in change and not any(
        hit.problem for hit in cue.sheet.hits if not hit.detected
    )
    if freed or change.keys() & {"lock", "edit"}:
        _require(
            notes_by_bar(revised) == notes_by_bar(cue), "a lock or an edit changes no other note"
        )
    keyed = any(scene.key for scene in cue.brief.scenes) and "scene" in change
    new_key = keyed or "key" in str(change) or bool(change.keys() & {"chords", "tune", "melody"})
    _check_locks(job.cue, revised, may_move=new_key)
    _check_timing(revised)
    _check_summary(cue, revised, "\n".join([summary(revised), *lines]))
    return revised


def _require(holds: bool, promise: str) -> None:
    if not holds:
        raise ChainError(promise)


def notes_by_bar(cue: Cue) -> dict[int, dict[str, Played]]:
    tempo_map = cue.sheet.tempo_map
    # A hit, such as the closing chord's, may be struck ahead of the bar that it opens.
    hits = {
        round(tempo_map.pulses_at(accent.exact_seconds)): bar
        for bar, plan in enumerate(cue.sheet.bars)
        for accent in plan.accents
        if accent.exact_seconds is not None
    }
    bars: dict[int, dict[str, Played]] = {bar: {} for bar in range(len(cue.sheet.bars))}
    for track in cue.score.tracks:
        for n in track.notes:
            bar = hits.get(n.onset_pulses, tempo_map.nearest_place(n.onset_pulses)[0])
            onset = n.onset_pulses - tempo_map.played_pulses[bar]
            bars[bar].setdefault(track.name, []).append(
                (onset, n.duration_pulses, n.pitch, n.velocity)
            )
    return bars


def notes_locked(cue: Cue) -> dict[int, dict[str, Played]]:
    """By bar, each locked part's notes, even if it has none."""
    found: dict[int, dict[str, Played]] = {}
    names, seconds = (
        _model(cue.brief.model).vocabulary.part_names,
        cue.sheet.tempo_map.played_seconds,
    )
    for bar, parts in notes_by_bar(cue).items():
        for lock in () if cue.sheet.scene_of(bar).silent else cue.brief.locks:
            if lock.start_seconds <= seconds[bar] + 0.001 < lock.end_seconds:
                found.setdefault(bar, {}).update({n: parts.get(n, []) for n in lock.parts or names})
    return found


def _check_locks(old: Cue, new: Cue, *, may_move: bool) -> None:
    """Each locked bar has one of its own in the new cue, with the same notes and the same lock."""
    places = notes_locked(new)

    def is_kept(parts: dict[str, Played], bar: int, semitones: int) -> bool:
        earliest = -new.sheet.tempo_map.played_pulses[bar]
        return {name: sorted(notes) for name, notes in places[bar].items()} == {
            name: sorted(
                (max(onset, earliest), length, pitch + semitones * (name != "drums"), velocity)
                for onset, length, pitch, velocity in notes
            )
            for name, notes in parts.items()
        }

    for number, parts in notes_locked(old).items():
        was = old.sheet.scene_of(number).key.semitones_from_home
        moves = {bar: new.sheet.scene_of(bar).key.semitones_from_home - was for bar in places}
        twins = [bar for bar in places if is_kept(parts, bar, moves[bar] * may_move)]
        _require(bool(twins), "a locked bar is kept")
        del places[twins[0]]
    _require(not places, "no other bar is locked")


def _check_timing(cue: Cue) -> None:
    sheet, tempo_map = cue.sheet, cue.sheet.tempo_map
    pulses = {note.onset_pulses for track in cue.score.tracks for note in track.notes}
    onsets = sorted(map(tempo_map.seconds_at, pulses))

    def plays(start: float, end: float) -> bool:
        return bisect_left(onsets, start) < bisect_left(onsets, end)

    # A note may be played up to an eighth of a beat ahead of its bar.
    early = 60 / 8 / min(bar.bpm for bar in tempo_map.played)
    for scene in sheet.scenes:
        sounds = plays(scene.start_seconds + 0.02, scene.end_seconds - early)
        _require(not (scene.silent and sounds), "a silent scene is silent")
    for hit in sheet.hits:
        met = hit.problem or hit.detected or plays(hit.seconds - 0.006, hit.seconds + 0.006)
        _require(bool(met), "a hit that is said to be met is played")
    if cue.brief.loop:
        length = min(cue.brief.end_seconds or 1e9, cue.rhythm.duration_seconds)
        _require(abs(tempo_map.bar_seconds[-1] - length) < 0.001, "a loop has its length")
        _require(
            cue.sheet.closing_seconds is None or sheet.scenes[-1].silent, "a loop has no ending"
        )


def _check_summary(old: Cue, new: Cue, text: str) -> None:
    """It names what the user gave and no longer has."""

    def given(brief: Brief) -> Counter[str]:
        hits = (f"the {hit.kind} hit at" for hit in brief.hits)
        scenes = {f"the scene '{scene_words(replace(s, key=None))}" for s in brief.scenes}
        return Counter(
            [
                *hits,
                *scenes,
                *["your tune"] * bool(brief.tune),
                *["your chords"] * bool(brief.chords),
            ]
        )

    for name in given(old.brief) - given(new.brief):
        _require(name in text, f"the summary names {name}")
    sounding = [new.sheet.scene_of(bar) for bar, plan in enumerate(new.sheet.bars) if plan.parts]
    keys = {str(scene.key) for scene in sounding}
    _require(
        len(keys) > 1 or f" in {min(keys)}, " in text.splitlines()[0], "the key is the music's"
    )
