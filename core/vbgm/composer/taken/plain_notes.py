"""A finished cue's notes, without what was played only for its picture."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import median

from vbgm.composer.accents import PLAIN_VELOCITY
from vbgm.composer.bar_notes import BarNote, BarParts
from vbgm.composer.figures.ensemble import PUSH_TICKS
from vbgm.composer.phrases import Phrase, find_phrases
from vbgm.cue.parts import CRASH, KICK, role_of
from vbgm.cue.score import Cue
from vbgm.cue.sheet import CueSheet
from vbgm.models.tokens.scores import notes_by_bar
from vbgm.models.tokens.vocabulary import velocity_class
from vbgm.music.tempo import PULSES_PER_TICK


def plain_notes(cue: Cue) -> list[BarParts]:
    """Each bar's notes on the grid, as the band would play them with no picture to follow."""
    sheet, tempo_map = cue.sheet, cue.sheet.tempo_map
    bars: list[BarParts] = [defaultdict(list) for _ in sheet.bars]
    for track in cue.score.tracks:
        for bar, notes in enumerate(notes_by_bar(track, tempo_map)):
            semitones = 0 if track.percussive else sheet.scene_of(bar).key.semitones_from_home
            usual = median(note.velocity for note in notes) if notes else 0
            for note in notes:
                tick = tempo_map.nearest_place(note.onset_pulses)[1]
                ticks = max(round(note.duration_pulses / PULSES_PER_TICK), 1)
                velocity = velocity_class(note.velocity - usual)
                bars[bar][note.role or track.name].append(
                    BarNote(tick, note.pitch - semitones, ticks, velocity)
                )
    for bar, parts in enumerate(bars):
        for name in [each for each in parts if role_of(each) != "lead"]:
            if bar + 1 < len(bars):
                _take_back_push(parts[name], bars[bar + 1][name], sheet.bars[bar].ticks)
    for phrase in find_phrases(sheet.bars):
        for name in {name for bar in phrase.bars for name in bars[bar] if role_of(name) != "lead"}:
            _take_out_accents(name, phrase, bars, sheet)
    return bars


def _take_back_push(notes: list[BarNote], following: list[BarNote], ticks: int) -> None:
    """A chord that came early goes back to its own downbeat. The new cue pushes where it can."""
    early = [n for n in notes if n.tick == ticks - PUSH_TICKS and n.ticks > PUSH_TICKS + 1]
    if early and all(note.tick for note in following):
        notes[:] = [note for note in notes if note not in early]
        following[:0] = [note._replace(tick=0, ticks=note.ticks - PUSH_TICKS) for note in early]


def _take_out_accents(name: str, phrase: Phrase, bars: Sequence[BarParts], sheet: CueSheet) -> None:
    """A stroke on an accent was for the old picture, unless other bars of the phrase have it."""
    drums = role_of(name) == "drums"
    marked = {bar: {a.tick for a in sheet.bars[bar].accents if a.forced} for bar in phrase.bars}
    usual = {
        (note.tick, note.pitch * drums)
        for bar in phrase.bars
        for note in bars[bar][name]
        if note.tick not in marked[bar]
    }
    for bar in (each for each in phrase.bars if bars[each][name]):
        added = marked[bar] - {*sheet.bars[bar].chord_ticks * (not drums), 0}
        notes: list[BarNote] = []
        for note in sorted(bars[bar][name]):
            if note.tick in added and (note.tick, note.pitch * drums) not in usual:
                # What it cut short rings on in its place.
                ended = [n for n in notes if n.tick + n.ticks == note.tick and not drums]
                notes = [n._replace(ticks=n.ticks + note.ticks * (n in ended)) for n in notes]
            elif not drums or note.pitch != CRASH:
                plain = note.tick in marked[bar]
                notes.append(note._replace(velocity=PLAIN_VELOCITY) if plain else note)
        if drums and all((note.tick, note.pitch) != (0, KICK) for note in notes):
            # A push took the downbeat's kick.
            notes = [BarNote(0, KICK)] * all(note.tick for note in notes) + notes
        bars[bar][name] = notes
