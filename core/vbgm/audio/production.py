"""What a producer adds to a band's channels: echoes, a side-chain, swells and impacts."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf

from vbgm.audio.kits.effects import CYMBAL, IMPACT, RISER
from vbgm.audio.kits.strokes import MAX_SECONDS
from vbgm.audio.plan import EARLY_SECONDS, Channel, Passage, PlayedNote
from vbgm.cue.plan import MAJOR_WEIGHT
from vbgm.cue.score import Cue, Track
from vbgm.music.metre import METRES
from vbgm.music.tempo import PULSES_PER_TICK, TempoMap

# An echo comes a dotted eighth later, or a quarter where eighths swing or go in threes. It comes
# twice, with these shares of the note's velocity, and no repeat is held longer than this.
ECHO_TICKS, EVEN_ECHO_TICKS, ECHO_SHARES, ECHO_SECONDS = 3, 4, (1.0, 0.6), 0.25
# It is on the other side from its part, thinner and duller, and further into the room.
_ECHO_PAN, _ECHO_EQ, _ECHO_ROOM = 0.7, ((200, -9), (500, 0), (2500, 0), (8000, -9)), 0.2
# A side-chain's shape: seconds from the kick, and the share of its depth.
_DUCK = ((-0.01, 0.0), (0.01, 1.0), (0.08, 0.75), (0.24, 0.0))
# The music is led into a step up in lift of this much, and into any section that starts this high.
RISING_LIFT, HIGH_LIFT = 0.15, 0.6
# A swell stops about a thirty-second note before the downbeat, to leave its attack clear.
SWELL_GAP_SECONDS = 0.07
# Impacts any closer than this would be a rumble.
IMPACT_GAP_SECONDS = 3.0


def echo_of(channel: Channel, tempo_map: TempoMap, passages: Sequence[Passage]) -> Channel:
    """A channel of repeats, which follow the tempo, and never cross a silence."""
    strip, starts = channel.strip, [each.start_seconds - EARLY_SECONDS for each in passages]
    assert strip.echo_db is not None
    repeats = []
    for onset, held, pitch, velocity in channel.notes:
        pulses = tempo_map.pulses_at(onset)
        bar = tempo_map.played[tempo_map.nearest_place(pulses)[0]]
        even = METRES[bar.grouping].compound or (bar.swing and bar.swing_ticks == 2)
        for count, share in enumerate(ECHO_SHARES, start=1):
            ticks = count * (EVEN_ECHO_TICKS if even else ECHO_TICKS)
            at, force = tempo_map.seconds_at(pulses + ticks * PULSES_PER_TICK), share * velocity
            if bisect_right(starts, at) == bisect_right(starts, onset):
                repeats.append(PlayedNote(at, min(held, ECHO_SECONDS), pitch, max(round(force), 1)))
    own = replace(
        strip,
        level_db=strip.level_db + strip.echo_db,
        pan=-_ECHO_PAN if strip.pan > 0 else _ECHO_PAN,
        room=strip.room + _ECHO_ROOM,
        eq=_ECHO_EQ,
    )
    return replace(channel, strip=own, notes=tuple(sorted(repeats)))


def side_chained(channel: Channel, kick_seconds: Sequence[float]) -> Channel:
    """The channel, dipping at each kick as far as its strip says."""
    if not (depth_db := channel.strip.side_chain_db):
        return channel
    corners = tuple(
        (kick + seconds, -share * depth_db)
        for kick, following in zip(kick_seconds, [*kick_seconds[1:], inf], strict=False)
        for seconds, share in _DUCK
        if kick + seconds < following + _DUCK[0][0]
    )
    return replace(channel, side_chain_db=corners)


def effect_channels(cue: Cue, drums: Track) -> Iterator[Channel]:
    """The swells and impacts of the drums' stem. Each goes with a stroke of the drummer's."""
    sheet, tempo_map = cue.sheet, cue.sheet.tempo_map
    strokes = [tempo_map.seconds_at(note.onset_pulses) for note in drums.notes]
    busy = [(s.start_seconds, s.end_seconds) for s in cue.brief.minded_speech(cue.rhythm)]
    busy += [(rest.start_seconds, rest.end_seconds) for rest in sheet.rests]
    found: dict[Channel, list[PlayedNote]] = defaultdict(list)
    boomed = -inf
    for bar, seconds, rises in _arrivals(cue, drums):
        near = bisect_left(strokes, seconds - EARLY_SECONDS)
        if not any(at < seconds + EARLY_SECONDS for at in strokes[near : near + 1]):
            continue
        style, lift = sheet.scene_of(bar).style, drums.lift_at(tempo_map.played_pulses[bar])
        strip, velocity = style.strip_of(drums.name), round(50 + 55 * lift)
        start = max(seconds - MAX_SECONDS, tempo_map.played_seconds[max(bar - 2, 0)])
        notes = {}
        if rises and not any(first < seconds and start < last for first, last in busy):
            swell = PlayedNote(start, seconds - start - SWELL_GAP_SECONDS, 0, velocity)
            notes = {CYMBAL: swell, RISER: swell}
        if seconds - boomed >= IMPACT_GAP_SECONDS or sheet.bars[bar].final:
            notes[IMPACT], boomed = PlayedNote(seconds, MAX_SECONDS, 0, velocity), seconds
        effects = style.effects
        levels_db = {CYMBAL: effects.cymbal_db, RISER: effects.riser_db, IMPACT: effects.impact_db}
        for sound, note in notes.items():
            if (level_db := levels_db[sound]) is not None:
                own = replace(strip, level_db=strip.level_db + level_db, room=0.4, eq=())
                found[Channel(drums.name, sound, 0, own, style.mix, ())].append(note)
    return (replace(channel, notes=tuple(sorted(notes))) for channel, notes in found.items())


def _arrivals(cue: Cue, drums: Track) -> Iterator[tuple[int, float, bool]]:
    """Each bar and time at which the music arrives, and whether it rises there or is only hit."""
    sheet, tempo_map = cue.sheet, cue.sheet.tempo_map
    lifts = [drums.lift_at(pulses) for pulses in tempo_map.played_pulses]
    closings = (struck for struck, _ in sheet.closings)
    for bar, plan in enumerate(sheet.bars[: sheet.fade_bar]):
        downbeat = next(closings) if plan.final else tempo_map.played_seconds[bar]
        step = lifts[bar] - lifts[max(bar - 1, 0)]
        high = (plan.starts_section or plan.final) and lifts[bar] >= HIGH_LIFT and step >= 0
        if bar and sheet.bars[bar - 1].parts and (high or step >= RISING_LIFT):
            yield bar, downbeat, True
        for accent in plan.accents if not plan.final else ():
            if accent.forced and accent.weight >= MAJOR_WEIGHT:
                placed = tempo_map.seconds_at(tempo_map.place_pulses(bar, accent.tick))
                yield bar, accent.exact_seconds or placed, False
