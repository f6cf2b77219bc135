"""The drummer: a groove from the CMT's kick and off-beats, on the style's beat, and its fills."""

from collections.abc import Sequence
from dataclasses import dataclass

from vbgm.composer.accents import PLAIN_VELOCITY
from vbgm.composer.bar_notes import BarNote, pulse_ticks
from vbgm.composer.figures.sampler import FigureRequest, FigureSampler
from vbgm.composer.rhythms import RUNNING_SHARE, Rhythm
from vbgm.composer.settings import Setting
from vbgm.cue.parts import CLOSED_HAT, KICK, OPEN_HAT, SNARE, TIGHT_SNARE
from vbgm.models.tokens.vocabulary import Part
from vbgm.music.metre import METRES

SIDE_STICK, PEDAL_HAT, RIDE, TOMS = 37, 44, 51, (43, 45, 47, 50)
# Below these dynamics the backbeat is a side stick, and below the second there is none.
SNARE_DYNAMICS, BACKBEAT_DYNAMICS = 0.33, 0.12
# More kicks than this in a bar leave the bass no room.
MAX_KICKS = 4
TRIES = 4


@dataclass(frozen=True)
class Groove:
    """What the model chose. The rest follows from the style and each bar's density."""

    kicks: tuple[frozenset[int], frozenset[int]]
    """For the first of a pair of bars, and the second."""
    extras: tuple[int, ...]
    """All the ticks off the beat, in the order in which a denser bar fills them."""
    comments: frozenset[int]
    """The eighths that stand out, where the kicks are fixed: as an open hat, or in jazz a snare."""
    fills: tuple[Sequence[BarNote], ...]
    """Each lasts the second half of a bar."""
    cymbal: int


def snare_ticks(setting: Setting) -> tuple[int, ...]:
    """Where the style's snare falls."""
    metre = METRES[setting.bar.grouping]
    if metre.beats != 4 or setting.writing.beat in ("half", "toms"):
        return (metre.second_chord_tick,)
    return (metre.beat_ticks, 3 * metre.beat_ticks)


def choose_groove(
    sampler: FigureSampler,
    part: Part,
    setting: Setting,
    hook: Sequence[int],
    rhythm: Rhythm | None,
    *,
    fine: bool,
) -> Groove:
    """The best of several bars. `fine` allows sixteenths.

    The kick keeps to the style's `rhythm`. With none, it plays on the tune's `hook`.
    """
    metre, writing, snares = METRES[setting.bar.grouping], setting.writing, snare_ticks(setting)
    beats, swings = range(0, metre.ticks, metre.beat_ticks), writing.beat == "ride"
    grid = range(0, metre.ticks, 1 if fine else 2)

    def pitches(tick: int, _: object) -> list[int]:
        if tick in snares or not tick:
            return [SNARE if tick else KICK]
        if rhythm:
            return [KICK, CLOSED_HAT] if tick in rhythm.grid else [CLOSED_HAT]
        if tick in hook[:1] and writing.bass == "groove":
            return [KICK]
        if writing.beat in ("four", "ride") and tick % metre.beat_ticks == 2:
            return [SNARE, RIDE] if swings else [CLOSED_HAT, OPEN_HAT]
        # A kick straight after the downbeat, or just after a beat, makes the groove stumble.
        return [writing.cymbal] if tick == 2 or tick % 4 == 1 else [KICK, writing.cymbal]

    request = FigureRequest(
        part.name,
        len(beats) * 3 // 2 if swings else len(grid) * 3 // 4 if fine else len(grid),
        grid,
        beats if swings else range(0, metre.ticks, 2),
        pitches,
        range(1, 3),
    )

    def kicks_of(notes: Sequence[BarNote]) -> frozenset[int]:
        given = rhythm.required if rhythm else ()
        return frozenset((*given, *(note.tick for note in notes if note.pitch == KICK)))

    def cost(notes: Sequence[BarNote]) -> float:
        kicks = kicks_of(notes)
        if rhythm or writing.beat in ("four", "ride"):
            return 0
        # One kick answers the snare, and one or two others push against the beat.
        answered = metre.beats != 4 or writing.beat == "half" or not kicks.isdisjoint((8, 10))
        odd = sum(tick % 2 for tick in kicks)
        lone = len(kicks) < 2 + (len(snares) > 1)
        return 2 * (not answered) + lone + max(len(kicks) - MAX_KICKS, 0) + max(odd - 1, 0)

    bars = sampler.best(request, setting, cost, TRIES)
    half, first = metre.ticks // 2, kicks_of(bars[0])
    second = {t for t in first if t <= half} | {t for t in kicks_of(bars[1]) if t > half}
    kicks = [first, second if cost([BarNote(t, KICK) for t in second]) <= cost(bars[0]) else first]
    if writing.beat in ("four", "ride"):
        kicks = [frozenset(beats if writing.beat == "four" else [0])] * 2
    played = [note.tick for bar in bars for note in bar]
    # A ride cymbal skips into the strong beats.
    skips = [t for t in range(metre.ticks) if swings and t % (2 * metre.beat_ticks) == 6]
    offbeats = (tick for tick in range(metre.ticks) if tick not in beats)
    extras = sorted(
        offbeats, key=lambda t: (t % 2, t not in skips, (t % 4 == 1) - played.count(t), -t)
    )
    thinned = (
        frozenset(sorted(each, key=lambda t: (t % 2, t % 4, t))[:MAX_KICKS]) for each in kicks
    )
    one, other = thinned
    if rhythm:
        # The first bar states the rhythm, and the second has the model's additions.
        one, other = frozenset(rhythm.required), first
    comments = frozenset(note.tick for note in bars[0] if note.pitch in (SNARE, OPEN_HAT))
    cymbal = RIDE if sampler.dares() else writing.cymbal
    fills = tuple(_fill(sampler, part, setting) for _ in "ab")
    return Groove((one, other), tuple(extras), comments.difference(beats), fills, cymbal)


def _fill(sampler: FigureSampler, part: Part, setting: Setting) -> list[BarNote]:
    """A fill starts on the snare or high on the kit, and runs down it."""
    ticks = METRES[setting.bar.grouping].ticks
    order = (TIGHT_SNARE, SNARE, KICK) if part.monophonic else (SNARE, *reversed(TOMS))

    def pitches(tick: int, notes: Sequence[BarNote]) -> list[int]:
        at = order.index(notes[-1].pitch) if notes else 0
        stuck = len(notes) > 2 and len({note.pitch for note in notes[-3:]}) == 1
        return sorted(order[at + stuck : at + 1 + bool(notes)]) or [SNARE]

    # It has every eighth, and the model chooses the sixteenths between.
    half = range(ticks // 2, ticks)
    request = FigureRequest(part.name, len(half) * 3 // 4, half, half[::2], pitches)
    return sampler.sample(request, setting)


def kick_ticks(groove: Groove, place: int, density: int, setting: Setting) -> list[int]:
    """The kicks of a bar. A sparse one leaves out those that are off its grid."""
    share = 0.45 if "drums" in setting.writing.rhythms else 0.6
    step = 1 if density > share * METRES[setting.bar.grouping].ticks else 2 if density > 4 else 4
    return sorted(tick for tick in groove.kicks[place % 2] if not tick % step)


def groove_bar(
    groove: Groove, setting: Setting, place: int, density: int, dynamics: float, *, lifted: bool
) -> list[BarNote]:
    """A full bar with notes on about `density` ticks. A `lifted` section moves to the ride."""
    metre, writing = METRES[setting.bar.grouping], setting.writing
    beats, swings = range(0, metre.ticks, metre.beat_ticks), writing.beat == "ride"
    snares = snare_ticks(setting) if dynamics >= BACKBEAT_DYNAMICS and writing.snare else ()
    kicks = kick_ticks(groove, place, density, setting)
    notes = [BarNote(tick, KICK, velocity=PLAIN_VELOCITY + 1 - 2 * swings) for tick in kicks]
    snare = PEDAL_HAT if swings else writing.snare if dynamics >= SNARE_DYNAMICS else SIDE_STICK
    notes += [BarNote(tick, snare, velocity=PLAIN_VELOCITY + 1) for tick in snares]

    step, time = _time(groove, setting, density, {*kicks, *snares}, kicks)
    if writing.rolls and step < metre.beat_ticks:
        # The second bar of a pair rolls into the next, and the model has chosen where else to.
        places = [tick for tick in groove.extras if tick % 4 == 3 and tick < metre.ticks - 4]
        last = [metre.ticks - 1, metre.ticks - 3][: (0, 1, 0, 2)[place % 4]]
        time |= {*last, *places[: lifted + (place % 4 == 2)]}
    rides = lifted and writing.cymbal == CLOSED_HAT and writing.beat == "backbeat" and step == 2
    rides = rides and not writing.steady
    cymbal = RIDE if rides and dynamics > 0.5 else groove.cymbal
    if swings and density > len(beats) + 1:
        # A jazz drummer's left hand comments between the beats.
        ticks = [groove.extras[2 + place // 2 % 2]] if place % 2 else sorted(groove.comments)[:1]
        notes += [BarNote(tick, SNARE, velocity=0) for tick in ticks]
    # A syncopated groove has a ghost of the snare between its backbeats.
    ghosts = writing.beat == "backbeat" and writing.syncopation > 0.15 and snare == SNARE
    ghost = min(time.intersection((7, 9)).difference(kicks), default=None) if ghosts else None
    for tick in sorted(time):
        if writing.beat == "four":
            opens = tick % metre.beat_ticks == 2 and (lifted or tick == metre.ticks - 2)
            opens = opens and lifted if writing.steady else opens or tick in groove.comments
        else:
            opens = cymbal == CLOSED_HAT and place % 2 == 1 and tick == metre.ticks - 2
            opens = opens and not writing.rolls
        weight = PLAIN_VELOCITY - (tick not in beats) - tick % 2
        if tick == ghost:
            notes.append(BarNote(tick, SNARE, velocity=0))
            continue
        notes.append(BarNote(tick, OPEN_HAT if opens else cymbal, velocity=weight))
    return notes


def _time(
    groove: Groove, setting: Setting, density: int, drums: set[int], kicks: Sequence[int]
) -> tuple[int, set[int]]:
    """The cymbal's step, and its ticks. It fills what the other `drums` leave of the density."""
    metre, writing = METRES[setting.bar.grouping], setting.writing
    swings = writing.beat == "ride"
    step = metre.beat_ticks if swings else pulse_ticks(setting.bar.grouping, density)
    if writing.steady and density > 5:
        step = 1 if density >= RUNNING_SHARE * metre.ticks and not writing.rolls else 2
    time = set(range(0, metre.ticks, step)) if density >= metre.beats else {0}
    room = (min(density, 6) if swings else density) - len(time | drums)
    if step == metre.beat_ticks and not swings:
        # Between quarters and eighths, the tune and the other parts fill the gaps.
        room -= 1
    extras = [tick for tick in groove.extras if tick not in {*time, *kicks} and not writing.steady]
    return step, time | {*extras[: max(room, 0)]}


def with_fill(
    notes: Sequence[BarNote], fill: Sequence[BarNote], start: int, step: int
) -> list[BarNote]:
    """A bar whose groove gives way to a fill from a tick on. The fill grows louder."""
    ticks = [note.tick for note in fill if note.tick >= start and not note.tick % step]
    run = [fill[at * len(fill) // len(ticks)]._replace(tick=t) for at, t in enumerate(ticks)]
    rising = [n._replace(velocity=1 + 2 * (at + 1) // len(run)) for at, n in enumerate(run)]
    return [
        note for note in notes if note.tick < start or (note.pitch, note.tick) == (KICK, start)
    ] + rising


def one_at_a_time(notes: Sequence[BarNote]) -> list[BarNote]:
    """For the noise voice: the weightiest drum on each tick, as the nearest that it imitates."""
    nearest = {SIDE_STICK: TIGHT_SNARE, RIDE: CLOSED_HAT, PEDAL_HAT: CLOSED_HAT}
    order = (CLOSED_HAT, OPEN_HAT, KICK, TIGHT_SNARE, SNARE)
    notes = [note._replace(pitch=nearest.get(note.pitch, note.pitch)) for note in notes]
    return list({n.tick: n for n in sorted(notes, key=lambda n: order.index(n.pitch))}.values())
