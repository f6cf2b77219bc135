"""The NES-VMDB paper's genre classifier: four of the generator's blocks, on notes and tempo."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice

import numpy as np
import torch
from torch import Tensor, nn

from vbgm.cue.plan import BarPlan
from vbgm.lab.corpus.crops import arrange
from vbgm.lab.corpus.song import Song
from vbgm.lab.network.network import MusicTransformer
from vbgm.lab.network.presets import Architecture
from vbgm.lab.training.hardware import choose_attention, mixed_precision, without_denormals
from vbgm.lab.training.loop import rate_factor
from vbgm.lab.training.optimiser import make_optimisers
from vbgm.models.tokens.columns import ATTRIBUTES, COLUMN, NAMES
from vbgm.models.tokens.stream import Notes, encode
from vbgm.models.tokens.vocabulary import Conditions, Kind, Vocabulary
from vbgm.music.metre import TICKS_PER_BAR

# Velocity is left out because a cue's dynamics are the performer's, not the model's.
_SEEN = (*(name for name in ATTRIBUTES if name != "velocity"), "tempo", "bar_density")
SHAPE = Architecture(4, 64, 2, 256, unseen=tuple(name for name in NAMES if name not in _SEEN))
WINDOW_TOKENS, WINDOW_BARS, WINDOWS_PER_STEP = 192, 4, 32
# Passes over the songs, one window each, as in the paper's ten epochs.
EPOCHS, LEARNING_RATE = 10, 2e-3
_CPU = torch.device("cpu")


class GenreTransformer:
    """Making one trains it. Genres are drawn by the square root of their size."""

    @without_denormals()
    def __init__(self, songs: Sequence[Song], vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        torch.manual_seed(0)
        self._network = MusicTransformer(SHAPE, choose_attention(None, _CPU))
        self._head = nn.Linear(SHAPE.width, len(vocabulary.genres))
        optimisers = [
            *make_optimisers(self._network, LEARNING_RATE),
            torch.optim.AdamW(self._head.parameters(), LEARNING_RATE),
        ]
        steps = -(-EPOCHS * len(songs) // WINDOWS_PER_STEP)
        schedules = [
            torch.optim.lr_scheduler.LambdaLR(each, lambda step: rate_factor(step, 0, steps, 0.8))
            for each in optimisers
        ]
        rng, sizes = np.random.default_rng(0), Counter(song.genre for song in songs)
        weights = np.array([sizes[song.genre] ** -0.5 for song in songs])
        for drawn in rng.choice(len(songs), (steps, WINDOWS_PER_STEP), p=weights / weights.sum()):
            windows = [self._drawn_window(songs[index], rng) for index in drawn]
            genres = torch.tensor([vocabulary.genres.index(songs[at].genre) for at in drawn])
            torch.autograd.backward(nn.functional.cross_entropy(self._logits(windows), genres))
            for optimiser, schedule in zip(optimisers, schedules, strict=True):
                optimiser.step()
                optimiser.zero_grad()
                schedule.step()

    @torch.no_grad()
    def name(self, bars: Sequence[Notes], tempo_bpm: float) -> str:
        """The likeliest genre, over all of a piece's windows."""
        starts = range(0, max(len(bars) - WINDOW_BARS, 0) + 1, WINDOW_BARS)
        windows = [self._window(bars[start : start + WINDOW_BARS], tempo_bpm) for start in starts]
        return self._vocabulary.genres[int(self._logits(windows).log_softmax(-1).sum(0).argmax())]

    def _drawn_window(self, song: Song, rng: np.random.Generator) -> Tensor:
        start = int(rng.integers(max(song.bar_count - WINDOW_BARS, 0) + 1))
        bars = arrange(song, self._vocabulary, range(start, start + WINDOW_BARS), rng, drop_share=0)
        return self._window(bars, song.tempo_bpm)

    def _window(self, bars: Sequence[Notes], tempo_bpm: float) -> Tensor:
        blank = BarPlan(TICKS_PER_BAR, 1, (0, 0), self._vocabulary.part_names)
        encoded = encode(
            self._vocabulary, Conditions(None, tempo_bpm, False), [blank] * len(bars), bars
        )
        rows = np.array(list(islice(encoded, WINDOW_TOKENS)))
        return torch.from_numpy(np.pad(rows, ((0, WINDOW_TOKENS - len(rows)), (0, 0))))

    def _logits(self, windows: list[Tensor]) -> Tensor:
        rows = torch.stack(windows)
        with mixed_precision(_CPU):
            hidden = self._network.encode(rows).float()
        real = (rows[..., COLUMN["kind"]] != Kind.PAD).unsqueeze(-1)
        logits: Tensor = self._head((hidden * real).sum(dim=1) / real.sum(dim=1))
        return logits
