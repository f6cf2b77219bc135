"""What the user is told about a take: the choices, the seed and the fit."""

from collections.abc import Iterable, Sequence

from vbgm.cue.fit import IN_SILENCE
from vbgm.cue.parts import casting, role_of
from vbgm.cue.score import Cue
from vbgm.cue.sheet import ANY_GENRE, CueSheet, HitFit, ScenePlan
from vbgm.cue.tune import Tune
from vbgm.exporting.choices import choice_lines, seen_in
from vbgm.music.metre import COMMON_TIME
from vbgm.music.tempo import TempoBar

# The summary lists every hit of the user's, and this many of the picture's; the cue has them all.
MAX_LISTED_CUTS = 12
# The first line has to fit across the picture of the take. The scenes' own lines have the rest.
MAX_LISTED_IN_HEADLINE = 3
# A shorter silence at either end goes unnoticed.
MIN_NOTED_SILENCE_SECONDS = 0.25
# With no picture, whatever is counted in frames takes this rate.
NOMINAL_FRAME_RATE = 30.0


def clock(seconds: float) -> str:
    """A time as ``m:ss.mmm``."""
    minutes, milliseconds = divmod(round(abs(seconds) * 1000), 60_000)
    return f"{'-' * (seconds < 0)}{minutes}:{milliseconds / 1000:06.3f}"


def frames_late(hit: HitFit, cue: Cue) -> float:
    """How long after a hit the music marks it, in frames, to a tenth."""
    return round(hit.late_seconds * (cue.rhythm.frame_rate or NOMINAL_FRAME_RATE), 1) + 0.0


def character(cue: Cue) -> str:
    """The moods and genres that are played: ``calm pop``, or ``tense chiptune for shooters``."""
    scenes = _sounding_scenes(cue.sheet)
    moods = _listed((scene.mood for scene in scenes), "changing")
    genres = _listed((s.genre for s in scenes if s.genre != ANY_GENRE), "medley")
    if cue.score.for_chip:
        return f"{moods} chiptune" + f" for {genres}" * (genres not in ("", "medley"))
    return f"{moods} {genres or 'music'}"


def headline(cue: Cue) -> str:
    """The cue's character in one line."""
    count, (keys, pace) = len(cue.sheet.bars), keys_and_pace(cue)
    bars = f"{count} bar{'s' * (count > 1)}{', looping' * cue.brief.loop}"
    take = f"approach {cue.brief.approach}, " * bool(cue.brief.approach) + f"seed {cue.brief.seed}"
    return f"{character(cue)} in {keys}, {pace}, {bars}, {take}"


def keys_and_pace(cue: Cue) -> tuple[str, str]:
    """Such as ``D minor``, and ``96-102 BPM, swung``."""
    sheet = cue.sheet
    played = [
        bar
        for bar, plan in zip(sheet.tempo_map.played, sheet.bars, strict=True)
        if plan.parts and not plan.final
    ] or [sheet.tempo_map.played[0]]
    swung = [bool(bar.swing) for bar in played]
    feel = f", {played[0].grouping}" * (played[0].grouping != COMMON_TIME)
    feel += ", swung" if all(swung) else ", partly swung" * any(swung)
    keys = _listed((str(scene.key) for scene in _sounding_scenes(sheet)), "many keys")
    return keys, f"{_tempos(played)} BPM{feel}"


def _sounding_scenes(sheet: CueSheet) -> list[ScenePlan]:
    played = [sheet.scene_of(bar) for bar, plan in enumerate(sheet.bars) if plan.parts]
    return played or list(sheet.scenes)


def _listed(names: Iterable[str], many: str) -> str:
    """Such as ``calm, sad and epic``, in the order in which they are first heard."""
    *others, last = list(dict.fromkeys(names)) or [""]
    if len(others) >= MAX_LISTED_IN_HEADLINE:
        return many
    return f"{', '.join(others)} and {last}" if others else last


def summary(cue: Cue) -> str:
    """Several lines: the character, what was chosen for the user, and the fit report."""
    sheet, brief = cue.sheet, cue.brief
    tracks = cue.score.tracks
    lines = [
        headline(cue),
        f"Instruments: {', '.join(sheet.instruments)}",
        f"Sounds: {', '.join(f'{track.name}={track.sound}' for track in tracks)}",
        *[f"Levels: {', '.join(map(str, brief.levels))}"] * bool(brief.levels),
        *choice_lines(cue),
    ]
    if brief.like:
        like = brief.like
        feel = f"swing {like.swing:.1f}" if like.swing else "straight"
        key = like.key or "no key"
        lines.append(
            f"Heard in the temp track: {like.tempo_bpm:.0f} BPM, {key}, {like.metre}, {feel}"
        )
    if brief.tune:
        lines.append(_tune_line(brief.tune, sheet))
    if brief.ending and (brief.loop or brief.ending != sheet.ending):
        lines.append(_unplayed_ending_line(cue))
    lines += [*_scene_lines(cue), *_silence_lines(cue)]
    for lock in brief.locks:
        span = _span(lock.start_seconds, lock.end_seconds)
        lines.append(f"Locked: {', '.join(lock.parts) or 'every part'}, {span}")
    bpm = sheet.tempo_map.played[0].bpm
    if brief.loop and brief.tempo_bpm and not brief.scenes and abs(bpm - brief.tempo_bpm) > 0.05:
        lines.append(f"The tempo is {bpm:.2f} BPM, so that whole bars fill the loop")
    if brief.minds_speech and cue.rhythm.speech:
        talked = sum(span.end_seconds - span.start_seconds for span in cue.rhythm.speech)
        lines.append(f"Ducked under {talked:.1f} s of speech")
    hits = [hit for hit in sheet.hits if not (hit.detected and hit.problem == IN_SILENCE)]
    if hits:
        met = sum(not hit.problem for hit in hits)
        lines.append(f"Fit: {met} of {len(hits)} hits and cuts met")
    unlisted = set([hit for hit in hits if hit.detected][MAX_LISTED_CUTS:])
    lines += [_fit_line(hit, cue) for hit in hits if hit not in unlisted]
    if unlisted:
        lines.append(f"  and {len(unlisted)} more cuts, in the cue file")
    return "\n".join(lines)


def _unplayed_ending_line(cue: Cue) -> str:
    asked, last = cue.brief.ending, cue.sheet.bars[-4:-1]
    if cue.brief.loop:
        return f"A loop has no ending, so there is no {asked}"
    if asked == "tag" and any(plan.users_chords or plan.tune_bars for plan in last):
        return "A tag would change your own chords or tune, so the last chord rings"
    return f"There is no room for a {asked} at the end, so the last chord rings"


def _tune_line(tune: Tune, sheet: CueSheet) -> str:
    if stated := _statements(tune, sheet):
        return f"Your tune is stated {f'{stated} times' if stated > 1 else 'once'}"
    roles = {role_of(part) for scene in sheet.scenes for part in casting(scene.instruments)}
    if "lead" not in roles:
        return "None of these instruments can play your tune"
    return "There is no room for the whole of your tune"


def _statements(tune: Tune, sheet: CueSheet) -> int:
    """How often the tune is played from its first full bar to its last."""
    places = range(min(tune.pickup, len(tune.bars) - 1), len(tune.bars))
    return sum(
        all(place in sheet.bars[first + at].tune_bars for at, place in enumerate(places))
        for first in range(len(sheet.bars) - len(places) + 1)
    )


def _span(start_seconds: float, end_seconds: float) -> str:
    return f"{clock(start_seconds)} to {clock(end_seconds)}"


def _scene_lines(cue: Cue) -> list[str]:
    sheet, scenes = cue.sheet, cue.sheet.scenes
    lines = []
    if any(scene.name for scene in scenes):
        lines.append("Scenes, found in the picture:" if sheet.found_scenes else "Scenes:")
    for index, scene in enumerate(scenes if lines else ()):
        bars = [at for at, plan in enumerate(sheet.bars) if plan.scene == index and plan.parts]
        line = f"  {_span(scene.start_seconds, scene.end_seconds)}  {scene.name or 'as the cue'}"
        if bars:
            first, last = (sheet.tempo_map.lead_in_bars + bars[at] + 1 for at in (0, -1))
            tempos = _tempos([sheet.tempo_map.played[at] for at in bars])
            genre = f" {scene.genre}" * (scene.genre != ANY_GENRE)
            line += f": bars {first}-{last}, {scene.mood}{genre} in {scene.key}, {tempos} BPM"
            seen = seen_in(cue, scene.start_seconds, scene.end_seconds)
            if seen and sheet.found_scenes:
                line += f"; seen: {seen[0]}"
        elif not scene.silent:
            line += ": no bar of its own"
        lines.append(line)
    start, end = scenes[0].start_seconds, scenes[-1].end_seconds
    end = sheet.end_seconds if _ends_on_hit(cue) else end
    return lines + [
        f"The scene at {clock(scene.start_seconds)} is outside the music"
        for scene in cue.brief.scenes
        if scene.start_seconds >= end or (scene.end_seconds or end) <= start
    ]


def _ends_on_hit(cue: Cue) -> bool:
    ends = (hit.seconds for hit in cue.brief.hits if hit.kind == "end" and not cue.brief.loop)
    return any(cue.brief.start_seconds <= at < cue.sheet.scenes[-1].end_seconds for at in ends)


def _silence_lines(cue: Cue) -> list[str]:
    """The silence that the user's start and end leave, which a longer picture makes longer."""
    start, length = cue.brief.start_seconds, cue.rhythm.duration_seconds
    end, cause = cue.sheet.scenes[-1].end_seconds, "--end"
    if _ends_on_hit(cue):
        end, cause = cue.sheet.end_seconds, "the end hit"
    return [
        f"Silent from {_span(first, last)}, {why}"
        for first, last, why in ((0.0, start, "before --start"), (end, length, f"after {cause}"))
        if last - first >= MIN_NOTED_SILENCE_SECONDS
    ]


def _tempos(bars: Sequence[TempoBar]) -> str:
    tempos = [round(bar.bpm) for bar in bars]
    return f"{min(tempos)}" if min(tempos) == max(tempos) else f"{min(tempos)}-{max(tempos)}"


def _fit_line(hit: HitFit, cue: Cue) -> str:
    late = frames_late(hit, cue)
    timing = (
        "on the frame" if not late else f"{abs(late):g} frames {'late' if late > 0 else 'early'}"
    )
    outcome = (
        f"not met: {hit.problem}" if hit.problem else f"bar {hit.bar} beat {hit.beat:g}, {timing}"
    )
    name = f"  {hit.name}" if hit.name else ""
    return f"  {clock(hit.seconds):>10}  {hit.kind:<8} {outcome}{name}"
