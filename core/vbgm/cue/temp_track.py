"""What was heard in the user's temp track."""

from dataclasses import dataclass

from vbgm.music.harmony import Key
from vbgm.music.metre import COMMON_TIME, METRES
from vbgm.support.errors import check_range, choose


@dataclass(frozen=True)
class TempTrack:
    """What was heard in a piece that the music is to be like."""

    duration_seconds: float
    tempo_bpm: float
    key: Key | None
    """None where no key is heard, as in drums alone."""
    metre: str = COMMON_TIME
    swing: float = 0.0
    swing_ticks: int = 1
    energy: tuple[float, ...] = ()
    """Where it rises and falls: 0 to 1, for each second."""

    def __post_init__(self) -> None:
        if isinstance(self.key, str):
            object.__setattr__(self, "key", Key.parse(self.key) if self.key else None)
        choose("metre", self.metre, METRES)
        check_range("the temp track's tempo", self.tempo_bpm, 20, 400)
        check_range("the temp track's swing", self.swing, 0, 1)
        check_range("the ticks that swing", self.swing_ticks, 1, 2)
        for value in self.energy:
            check_range("the temp track's energy", value, 0, 1)
