"""The summary's lines on why a take is what it is: the prompt, what was seen, and what was open."""

from vbgm.cue.prompted import outranked, with_prompt
from vbgm.cue.score import Cue
from vbgm.cue.sheet import ANY_GENRE
from vbgm.cue.sightings import sightings_in, subject_shares
from vbgm.cue.taken_theme import TakenTheme

# Beside the likeliest subject, the summary names up to so many that are this share as likely.
MAX_OTHER_SUBJECTS, MIN_RELATIVE_SHARE = 2, 0.4


def choice_lines(cue: Cue) -> list[str]:
    """How the prompt was read, what was seen, and what was chosen for the user."""
    sheet, prompt = cue.sheet, cue.brief.prompt
    lines = []
    if prompt:
        lines.append(f"Prompt read as: {', '.join(prompt.readings) or 'nothing'}")
        if prompt.unread:
            lines.append(f"Not understood in the prompt: {', '.join(prompt.unread)}")
        if names := outranked(cue.brief, sheet.instruments):
            lines.append(f"Your options or the model win over the prompt for: {', '.join(names)}")
    for scene in cue.brief.scenes:
        if scene.prompt and scene.prompt.unread:
            unread = ", ".join(scene.prompt.unread)
            lines.append(f"Not understood in the scene at {scene.start_seconds:.1f} s: {unread}")
    if cue.rhythm.sightings and cue.brief.needs_sight:
        seen = seen_in(cue, sheet.scenes[0].start_seconds, sheet.scenes[-1].end_seconds)
        lines.append(f"Seen: {'; '.join(seen) or 'only titles or plain frames'}")
    brief = with_prompt(cue.brief, sheet.instruments)
    asked = {
        "genre": brief.genre or sheet.genre == ANY_GENRE,
        "mood": brief.mood,
        "key": brief.key or brief.tune or brief.chords or (brief.like and brief.like.key),
        "tempo": brief.tempo_bpm or brief.tempo_range_bpm or brief.like,
        "instruments": brief.instruments,
    }
    if theme := brief.theme:
        lines.append(_theme_line(cue, theme))
    elif chosen := [name for name, value in asked.items() if not value]:
        pictured = cue.rhythm.motion and not (prompt and prompt.uses)
        lines.append(f"Chosen {'from the picture' if pictured else 'for you'}: {', '.join(chosen)}")
    return lines


def _theme_line(cue: Cue, theme: TakenTheme) -> str:
    genre = "chiptune" if theme.for_chip else theme.genre
    line = f"Theme taken: {theme.mood} {genre} in {theme.key}, {theme.tempo_bpm:.0f} BPM"
    taken = [plan.taken for plan in cue.sheet.bars]
    if cue.plays_users_tune:
        return line + ", on your own tune"
    if not any(index is not None for index in taken):
        return line + "; its tune is not played"
    phrase = [at for at, bar in enumerate(theme.bars) if bar.theme == 0 and bar.place < 4]
    starts = (at for at in range(len(taken)) if taken[at : at + len(phrase)] == phrase)
    if (start := next(starts, None)) is None:
        return line + "; only part of its first phrase is played"
    return line + f"; stated from bar {cue.sheet.tempo_map.lead_in_bars + start + 1}"


def seen_in(cue: Cue, start_seconds: float, end_seconds: float) -> list[str]:
    """The likeliest subjects of a stretch of the picture."""
    sightings = sightings_in(cue.rhythm, start_seconds, end_seconds) if cue.brief.sight else []
    shares = subject_shares(sightings)
    likeliest = sorted(shares, key=shares.__getitem__, reverse=True)[: 1 + MAX_OTHER_SUBJECTS]
    return [each for each in likeliest if shares[each] >= MIN_RELATIVE_SHARE * shares[likeliest[0]]]


def unseen_lines(cue: Cue) -> list[str]:
    """For a new cue: that it was scored without knowing what its picture shows, if so."""
    if not cue.rhythm.motion:
        return []
    if not cue.brief.sight:
        return ["Scored without sight, as asked: the subject was not looked at"]
    if cue.brief.needs_sight and not cue.rhythm.sightings:
        return ["Scored without sight: the subject was not looked at. Run `vbgm install sight`"]
    return []
