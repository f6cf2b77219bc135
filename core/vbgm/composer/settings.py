"""What a bar's scene asks of the composer: its style, its mood, and the models' conditions."""

from dataclasses import dataclass

from vbgm.cue.moods import MOODS, Mood
from vbgm.cue.parts import is_chip
from vbgm.cue.sheet import ScenePlan
from vbgm.models.themes.facts import Ints, piece_facts
from vbgm.models.themes.network import ThemeModel
from vbgm.models.tokens.vocabulary import Conditions
from vbgm.music.metre import METRES, TICKS_PER_BAR, TICKS_PER_BEAT
from vbgm.music.tempo import TempoBar
from vbgm.styles.style import Style, Writing, style_of

# A tune has this many notes in a bar of 4/4 at least and at most, and this share of the bar's own.
PACE_LIMITS, TUNE_DENSITY_SHARE = (3.2, 5.0), 0.7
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
        return self._style.writing

    @property
    def foundation(self) -> tuple[str, ...]:
        """The parts that its genre stands on."""
        return self._style.foundation

    @property
    def _style(self) -> Style:
        return style_of(self.scene.genre, chip=is_chip(self.scene.instruments))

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
        return straight and self.bar.bpm < DOTTED_BPM

    def pace(self, density: float) -> float:
        """How many notes the tune has in sixteen ticks, where the picture asks for this density."""
        usual = self.mood.notes_a_second * TICKS_PER_BAR / TICKS_PER_BEAT * 60 / self.bar.bpm
        return min(max(usual, PACE_LIMITS[0]), PACE_LIMITS[1], TUNE_DENSITY_SHARE * density + 0.3)

    def theme_facts(self, model: ThemeModel, pace: float) -> Ints:
        """What the theme model is told: the conditions, and the traits of the mood and style."""
        traits = {
            "pace": pace,
            "syncopation": self.writing.syncopation + HOOK_SYNCOPATION,
            "sixteenths": 0.1 * self.has_dotted_eighths,
            "leaps": self.mood.leaps,
            "repeats": 0.0,
            "falls": self.mood.falls,
            "colour": self.writing.colour,
            "brightness": self.mood.brightness,
            "changes": 1.0,
        }
        return piece_facts(model.vocabulary, self.conditions, self.bar.grouping, traits)
