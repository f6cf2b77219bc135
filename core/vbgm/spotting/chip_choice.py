"""Whether the NES model scores a video for which the user named no model."""

from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import Brief, Scene
from vbgm.cue.prompt import NO_PROMPT, Prompt
from vbgm.cue.sightings import sightings_in
from vbgm.spotting.subject_shares import seen_shares
from vbgm.styles.subjects import kinds
from vbgm.styles.words import vocabulary

# Of what was recognised in the picture, at least this share has to be 8-bit gameplay.
MIN_CHIP_SHARE = 0.55


def with_model_chosen(brief: Brief, analysis: Analysis | None = None) -> Brief:
    """The brief with the NES model if the prompt asks for chiptune, or the picture or theme is.

    Any genre, instrument or sound that the user names is the band's, and keeps the band.
    """
    prompt = brief.prompt or NO_PROMPT
    named = brief.genre or brief.instruments or brief.sounds or any(map(_for_band, brief.scenes))
    if brief.theme and not (named or prompt.chip or _names_band(prompt)):
        chip = brief.theme.for_chip and "chiptune" not in prompt.avoided
        return brief.with_given(model="nes") if chip and brief.is_open("model") else brief
    if named or not brief.is_open("model") or "chiptune" in prompt.avoided:
        return brief
    seen = (
        analysis
        and brief.sight
        and not _names_band(prompt)
        and _shows_chip_gameplay(analysis, brief)
    )
    return brief.with_given(model="nes") if prompt.chip or seen else brief


def _for_band(scene: Scene) -> bool:
    styled = scene.genre and scene.genre not in vocabulary().game_genres
    return bool(styled or scene.instruments or _names_band(scene.prompt or NO_PROMPT))


def _names_band(prompt: Prompt) -> bool:
    """The chip has drums, a bass and a melody too, but no instrument's own sound."""
    return bool(prompt.genres) or any(each.sounds for each in prompt.wanted)


def _shows_chip_gameplay(analysis: Analysis, brief: Brief) -> bool:
    end = min(brief.end_seconds or analysis.duration_seconds, analysis.duration_seconds)
    seen = seen_shares(sightings_in(analysis, brief.start_seconds, end))
    chip = sum(share for name, share in seen.items() if kinds()[name].chip)
    return chip > MIN_CHIP_SHARE * sum(seen.values())
