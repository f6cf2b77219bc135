"""What a revision keeps. Every change to a cue is decided from here.

The rule is: keep every bar whose own inputs are unchanged, wherever it has moved to, and compose
the rest around those.

1. Move the hits and scenes with their shots (`recut`), and keep what was chosen for the user.
2. Find the locked bars a place (`locks`), pin the others that can keep theirs (`pins`), and fit new
   bars between them.
3. Give each new bar an old one to play (`sources`).
4. Bar by bar, compare what was asked with what is asked now (`bar_comparison`), and carry
   over the notes that this allows (`kept_notes`).
5. Once the rest is composed, check that every locked note is there (`locks.check`).
"""

from bisect import bisect_right
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from vbgm.composer.arranger.arrange import arrange
from vbgm.composer.compose import KeptNotes
from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import Brief
from vbgm.cue.fit import LOCKED
from vbgm.cue.options import fields_that_redo
from vbgm.cue.parts import casting
from vbgm.cue.placed import Placed
from vbgm.cue.prompt import NO_PROMPT
from vbgm.cue.score import Cue
from vbgm.cue.sheet import CueSheet
from vbgm.models.model import Model
from vbgm.revision.bar_comparison import BarComparer, with_accents_compared
from vbgm.revision.bar_spans import (
    ALL_PARTS,
    bar_numbers,
    locked_parts,
    locks_on,
    played_bars,
    with_scene_on,
)
from vbgm.revision.kept_notes import carry_notes, carry_sounds
from vbgm.revision.keys import asks_for_new_key, in_new_key
from vbgm.revision.locks.hits import with_hits_around
from vbgm.revision.locks.places import place_locks
from vbgm.revision.losses import dropped_directions
from vbgm.revision.new_chords import with_last_bars_open, with_passage_chords
from vbgm.revision.pins import (
    fitting_bars,
    same_timing,
    span_of_bar,
    with_elbow_room,
    without_old_ending,
)
from vbgm.revision.recut.directions import followed
from vbgm.revision.recut.times import Recut
from vbgm.revision.sources import trace_sources, with_new_themes, with_theme_whole
from vbgm.revision.statements import with_whole_statements
from vbgm.spotting.character import Choices, asked_tempos
from vbgm.spotting.endings import TIMED_ENDINGS
from vbgm.spotting.spot import direct, lay_out
from vbgm.support.errors import InputError, choose
from vbgm.support.progress import Progress

# Under this share of its length, a cue is cut from its best phrases, and not kept under its shots.
CUT_DOWN_SHARE = 0.7


@dataclass(frozen=True)
class Revision:
    """A new plan, and what the composer is to keep in it."""

    analysis: Analysis
    brief: Brief
    sheet: CueSheet
    kept: KeptNotes
    sources: list[int | None]
    """For each played bar, the old one that it comes from."""
    new_key: bool
    """The user has asked for one, so locked notes move with it."""
    losses: list[str]
    """What went with its shots, for the user to be told."""
    dropped: list[str]
    """The user's own directions that the change has taken away."""
    remarks: list[str]
    """Whole lines for the summary."""


def plan_revision(
    cue: Cue,
    brief: Brief,
    analysis: Analysis,
    model: Model,
    *,
    bars: Sequence[int],
    parts: Sequence[str],
    placed: Placed,
    progress: Progress,
) -> Revision:
    """Plan a cue again for a changed brief or picture, with any chosen bars and parts to be new."""
    seed, old, chosen = brief.seed or 0, cue.sheet, played_bars(cue.sheet, bars)
    chart = brief.chords if chosen and brief.chords != cue.brief.chords else None
    if chosen:
        brief = _for_bars_alone(
            cue, replace(brief, chords=cue.brief.chords) if chart else brief, analysis, chosen
        )
    recut = Recut(cue.rhythm, cue.rhythm if brief.bar_count else analysis)
    new_key = asks_for_new_key(cue.brief, brief)
    had, _ = followed(
        cue.brief, in_new_key(cue, replace(cue.brief, key=brief.key)), recut, Placed()
    )
    brief, losses = followed(cue.brief, in_new_key(cue, brief), recut, placed)
    found = tuple(piece for pieces in recut.scenes(old.found_scenes) for piece in pieces)
    avoided = (brief.prompt or NO_PROMPT).avoided
    stale = not _same_idea(cue.brief, brief) or any(scene.mood in avoided for scene in found)
    direction = direct(
        analysis, brief, model, seed=seed, kept=_choices(cue, brief), found=None if stale else found
    )
    share = analysis.duration_seconds / cue.rhythm.duration_seconds
    cut_down = (brief.bar_count / len(old.bars) if brief.bar_count else share) < CUT_DOWN_SHARE

    locked = locked_parts(replace(cue, brief=brief))
    new_ending = direction.ending != old.ending and not brief.loop
    retimed = new_ending and not TIMED_ENDINGS.isdisjoint((old.ending, direction.ending))
    if retimed and brief.ending and not cue.brief.loop and len(old.bars) - 1 in locked:
        raise InputError("the last chord is locked, so the ending cannot change; unlock first")
    fitting = fitting_bars(cue, direction, recut, chosen=chosen, cut_down=cut_down)
    fitting = without_old_ending(old, fitting, changed=retimed)
    held, free = place_locks(
        cue, direction, recut, fitting, locked, cut_down=cut_down, new_key=new_key
    )
    pins = free | held if chosen else with_elbow_room(cue, direction, recut, free, held)
    in_order = sorted(pins, key=lambda bar: pins[bar].start_seconds)
    layout = lay_out(
        direction,
        model,
        seed=seed,
        pins=[pins[bar] for bar in in_order],
        earlier_bpm=[old.tempo_map.base_bpm, *dict.fromkeys(b.bpm for b in old.tempo_map.played)],
        progress=progress,
    )
    downbeats = layout.bar_grid.tempo_map.played_seconds
    pinned = dict(zip(layout.bar_grid.pinned, in_order, strict=False))
    locks = {index: locked[bar] for index, bar in pinned.items() if bar in locked}
    expected = _under_same_footage(old, downbeats, recut)
    sources = trace_sources(cue, layout, pinned, expected, cut_down=cut_down)
    sources = with_whole_statements(cue, layout, sources, locks)
    # A hit that a lock has kept out is heard once the lock is gone.
    if not same_timing(cue, direction) or any(hit.problem == LOCKED for hit in old.hits):
        layout, sources = with_new_themes(old, layout, sources, locks)
    layout = with_theme_whole(old, layout, sources) if cut_down else layout
    layout = with_hits_around(layout, old, locks, sources)

    asked = (name for scene in direction.scenes for name in scene.instruments)
    instruments = tuple(dict.fromkeys([*old.instruments, *asked]))
    new = frozenset(choose("part", name, instruments) for name in parts) or frozenset(instruments)
    # With bars or parts chosen, all the others stay as they are, whatever else has changed.
    redone = [new if (bar in chosen if chosen else parts) else frozenset[str]() for bar in expected]
    for index, names in locks.items():
        redone[index] -= redone[index] if ALL_PARTS in names else names
    if chosen and not any(redone):
        raise InputError(f"{bar_numbers(old, chosen)}: that is locked; unlock first")
    passage = [index for index, names in enumerate(redone) if names]
    if chart and brief.scenes == cue.brief.scenes and not parts:
        # Chords alone are no reason to compose anything again.
        redone = [frozenset() for _ in redone]
    # A closing chord that the user typed is played again for the new ending, and not written again.
    typed = old.bars[-1].users_chords and sources[-1] == len(old.bars) - 1
    if retimed and not typed and len(sources) - 1 not in locks:
        sources[-1] = None
    comparer, scenes = (
        BarComparer(cue, layout, sources, model.vocabulary, instruments),
        direction.scenes,
    )
    compared = [
        comparer.compare(index, locks.get(index, ()), again if bars or parts else None)
        for index, again in enumerate(redone)
    ]
    if chart:
        compared = with_passage_chords(compared, scenes, passage, chart)
    if retimed and typed:
        slot, keep = compared[-1]
        compared[-1] = slot, replace(keep, played=keep.locked)
    ending = layout.ending
    if new_ending and "tag" in (old.ending, ending):
        opened = with_last_bars_open(compared, scenes, locks)
        compared, ending = opened or compared, "ring" if ending == "tag" and not opened else ending
    slots, keeps = zip(*compared, strict=True)
    outline = replace(layout.outline, slots=slots, ending=ending)
    sheet = arrange(outline, model, brief, seed=seed)
    sheet, kept_bars = with_accents_compared(sheet, old, slots, keeps)
    notes = carry_notes(cue, brief, sheet, kept_bars, model.vocabulary)
    playing = {name for bar in notes.values() for name, played in bar.played.items() if played}
    playing.update(sheet.instruments)
    return Revision(
        direction.energy.analysis,
        replace(brief, locks=locks_on(sheet, locks)),
        replace(sheet, instruments=tuple(n for n in model.vocabulary.part_names if n in playing)),
        KeptNotes(
            notes, carry_sounds(cue, brief), {t.name: t for t in cue.score.tracks if not new_ending}
        ),
        sources,
        new_key,
        losses,
        dropped_directions(cue.brief, had, brief),
        [
            *recut.remarks,
            *_locks_without_shots(old, locked, recut),
            *_resting(sheet, redone) * bool(parts),
        ],
    )


def _resting(sheet: CueSheet, redone: Sequence[frozenset[str]]) -> list[str]:
    """Why parts that were to be redone have no new notes."""
    names = set[str]().union(*redone)
    for at, (plan, chosen) in enumerate(zip(sheet.bars, redone, strict=True)):
        cast = casting(sheet.scene_of(at).instruments)
        names -= {cast.get(role, role) for role in plan.parts} & chosen
    return [f"The {name} part rests there" for name in sorted(names)]


def _locks_without_shots(old: CueSheet, locked: Collection[int], recut: Recut) -> list[str]:
    gone = [bar for bar in locked if not recut.spans(*span_of_bar(old, bar))]
    return [f"Kept, though the shots are gone: locked {bar_numbers(old, gone)}"] if gone else []


def _for_bars_alone(cue: Cue, brief: Brief, analysis: Analysis, bars: Collection[int]) -> Brief:
    """Options that come with chosen bars become a scene on them, and the cue keeps its own."""
    old = cue.brief
    if analysis != cue.rhythm or any(
        getattr(old, n) != getattr(brief, n) for n in fields_that_redo("every bar")
    ):
        raise InputError(
            "a new picture, hit point, span, loop, range of tempo, metre, swing, ending, tune,"
            " temp track or approach changes every bar; revise the whole cue for that"
        )
    own = {name: getattr(old, name) for name in fields_that_redo("scene")}
    changed = {name: getattr(brief, name) for name in own if getattr(brief, name) != own[name]}
    return with_scene_on(replace(brief, **own), cue.sheet, bars, changed)


def _same_idea(old: Brief, new: Brief) -> bool:
    """Whether two briefs say the same of what the music is for, and of which approach to take."""
    was, now = old.prompt or NO_PROMPT, new.prompt or NO_PROMPT
    return (new.approach or 1) == (old.approach or 1) and all(
        getattr(was, name) == getattr(now, name) for name in ("uses", "genres", "leanings")
    )


def _choices(cue: Cue, brief: Brief) -> Choices:
    """What was chosen for the user stays, unless it is set to automatic or has lost its reason."""
    old, whole = cue.brief, cue.sheet.whole or cue.sheet.scenes[0]

    if brief.theme not in (None, old.theme):
        return Choices()

    def stays(*names: str) -> bool:
        return not any(brief.is_open(name) and not old.is_open(name) for name in names)

    was, now = old.prompt or NO_PROMPT, brief.prompt or NO_PROMPT
    same_idea = _same_idea(old, brief)
    genre_stays = same_idea and stays("genre") and whole.genre not in now.avoided
    mood_stays = same_idea and stays("mood") and whole.mood not in now.avoided
    same_genre = brief.genre == whole.genre or (genre_stays and not brief.genre)
    same_mood = brief.mood == whole.mood or (mood_stays and not brief.mood)
    same_pace = same_genre and same_mood and (brief.approach or 1) == (old.approach or 1)
    same_band = same_genre and stays("instruments") and was.parts_out <= now.parts_out
    tempos = whole.tempo_range_bpm
    if brief.bar_count and not old.bar_count:
        tempos = (round(cue.sheet.tempo_map.base_bpm),) * 2
    return Choices(
        genre=whole.genre if genre_stays else None,
        mood=whole.mood if mood_stays else None,
        key=whole.key if stays("key") else None,
        instruments=whole.instruments if same_band else (),
        tempo_range_bpm=tempos if same_pace and not asked_tempos(old) else (),
        metre=whole.metre if same_genre and stays("metre", "tune", "like") else None,
        swing=(whole.swing, whole.swing_ticks) if same_genre and stays("swing", "like") else None,
        ending=cue.sheet.ending if brief.ending == old.ending and brief.loop == old.loop else None,
    )


def _under_same_footage(
    old: CueSheet, downbeats: Sequence[float], recut: Recut
) -> list[int | None]:
    """For each new bar, the old one that played under its picture, up to half a second in."""
    starts = [move.start_seconds + move.shift_seconds for move in recut.moves]
    found: list[int | None] = []
    for start, end in pairwise(downbeats):
        seconds = start + min((end - start) / 2, 0.5)
        move = recut.moves[max(bisect_right(starts, seconds) - 1, 0)]
        seconds -= move.shift_seconds
        bar = bisect_right(old.tempo_map.played_seconds, seconds) - 1
        shown = move.start_seconds <= seconds < move.end_seconds and 0 <= bar < len(old.bars)
        found.append(bar if shown else None)
    return found
