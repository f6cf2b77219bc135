"""What a bar's scene asks of the composer: its style, its mood, and the models' conditions."""

from dataclasses import dataclass

from vbgm.composer.rhythms import Rhythm
from vbgm.cue.moods import MOODS, Mood
from vbgm.cue.sheet import ScenePlan
from vbgm.models.themes.facts import Ints, piece_facts
from vbgm.models.themes.network import ThemeModel
from vbgm.models.tokens.vocabulary import Conditions
from vbgm.music.metre import METRES, TICKS_PER_BAR, TICKS_PER_BEAT
from vbgm.music.tempo import TempoBar
from vbgm.styles.style import Writing

# A tune has this many notes in a bar of 4/4 at least, and at most this share of the bar's own.
LEAST_PACE, TUNE_DENSITY_SHARE = 3.2, 0.7
# A theme is asked for this much more syncopation than its style, as hooks have more than verses.
HOOK_SYNCOPATION = 0.08
# Under the first tempo a tune may move in sixteenths, and under the second in dotted eighths.
SIXTEENTHS_BPM, DOTTED_BPM = 100, 135


@dataclass(frozen=True)
class Setting:
    """One bar's."""

    scene: ScenePlan
    bar: TempoBar

    @property
    def writing(self) -> Writing:
        """What its genre asks."""
        return self.scene.style.writing

    @property
    def foundation(self) -> tuple[str, ...]:
        """The parts that its genre stands on."""
        return self.scene.style.foundation

    def rhythm(self, role: str, turn: int) -> Rhythm | None:
        """One of the style's rhythms for a part. They are all for simple metres."""
        texts, metre = self.writing.rhythms.get(role), METRES[self.bar.grouping]
        if not texts or metre.compound:
            return None
        return Rhythm.parse(texts[turn % len(texts)][: metre.ticks])

    @property
    def mood(self) -> Mood:
        """What its mood asks."""
        return MOODS[self.scene.mood]

    @property
    def semitones(self) -> int:
        """How far it is played from the home key."""
        return self.scene.key.semitones_from_home

    def home_pitch(self, usual: int) -> int:
        """Where a register lies in the home key. It moves half as far as the key does."""
        return usual - self.semitones // 2

    @property
    def conditions(self) -> Conditions:
        """What every network is told."""
        swing_ticks = self.bar.swing_ticks if self.bar.swing else 0
        return Conditions(self.scene.genre, self.bar.bpm, self.scene.key.minor, swing_ticks)

    @property
    def has_dotted_eighths(self) -> bool:
        """Whether its tune may: they need straight eighths in a simple metre, and time to sound."""
        straight = not METRES[self.bar.grouping].compound and self.conditions.swing_ticks != 2
        return straight and self.bar.bpm < DOTTED_BPM and self.writing.sixteenths > 0

    def pace(self, density: float) -> float:
        """How many notes the tune has in sixteen ticks, where the picture asks for this density."""
        usual = self.mood.notes_a_second * TICKS_PER_BAR / TICKS_PER_BEAT * 60 / self.bar.bpm
        return min(max(usual, LEAST_PACE), self.writing.pace, TUNE_DENSITY_SHARE * density + 0.3)

    def theme_facts(self, model: ThemeModel, pace: float) -> Ints:
        """What the theme model is told: the conditions, and the traits of the mood and style."""
        traits = {
            "pace": pace,
            "syncopation": self.writing.syncopation + HOOK_SYNCOPATION,
            "sixteenths": self.writing.sixteenths * self.has_dotted_eighths,
            "leaps": self.mood.leaps,
            "repeats": 0.0,
            "falls": self.mood.falls,
            "colour": self.writing.colour,
            "brightness": self.mood.brightness,
            "changes": 1.0,
        }
        return piece_facts(model.vocabulary, self.conditions, self.bar.grouping, traits)
