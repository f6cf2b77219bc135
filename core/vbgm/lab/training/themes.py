"""Training the theme model on lead sheets that are cut from songs."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence
from tqdm import tqdm

from vbgm.lab.corpus.corpus import Corpus
from vbgm.lab.corpus.lead_sheets import LeadSheet, lead_sheets
from vbgm.lab.corpus.song import Song
from vbgm.lab.training.loop import rate_factor
from vbgm.models.arranger.questions import CHORDS, chord_answer
from vbgm.models.themes import facts
from vbgm.models.themes.facts import MAX_SPAN, NO_PITCH, PITCHES, THEME_BARS, ChordTrack, ThemeBar
from vbgm.models.themes.network import PITCH_FEATURES, ThemeModel, pitch_columns, pitch_features
from vbgm.models.themes.traits import chord_traits, tune_traits
from vbgm.models.tokens.vocabulary import Conditions, Vocabulary
from vbgm.music.harmony import CHORD_COUNT
from vbgm.music.metre import METRES

# The widths of each network's input and state, and of the layer that the pitch is read from.
WIDTHS, PITCH_WIDTH = {"tune": (96, 256), "chord": (48, 96)}, 160
LEARNING_RATE, STEP_THEMES, DROPOUT = 3e-3, 64, 0.1
# How often the genre, and each trait, is left open; and how often the chords hear no tune.
OPEN_SHARE, UNHEARD_SHARE = 0.15, 0.5
# A small corpus would be learned by heart in more passes than this.
MAX_PASSES = 20
SAVE_SECONDS = 120


@dataclass(frozen=True)
class _Lesson:
    piece: facts.Ints
    chords: facts.Ints
    heard: NDArray[np.float32]
    notes: Tensor | None
    """A row for each step: the span, the pitch's index, `pitch_facts`, then `note_facts`."""
    weight: float


class _Networks(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.units = nn.ModuleDict({n: nn.GRU(*w, batch_first=True) for n, w in WIDTHS.items()})
        (_, tune), (chord_input, chord) = WIDTHS.values()
        shapes = {
            **{f"{name}_facts": (facts.FACT_COUNT, w[0]) for name, w in WIDTHS.items()},
            "heard": (facts.HEARD_WIDTH, chord_input),
            "span": (MAX_SPAN + 1, PITCH_WIDTH),
            "end": (CHORD_COUNT, PITCH_WIDTH),
            "to_pitch": (tune, PITCH_WIDTH),
            "pitches": (PITCH_WIDTH, PITCH_FEATURES),
            "spans": (tune, MAX_SPAN + 1),
            "chords": (chord, len(CHORDS)),
        }
        self.tables = nn.ParameterDict({n: 0.08 * torch.randn(s) for n, s in shapes.items()})

    def stored(self) -> dict[str, Tensor]:
        """Views of the weights, as `ThemeModel` names and shapes them."""
        views = {name: table.detach() for name, table in self.tables.items()}
        for name, unit in self.units.items():
            for ours, theirs in (("feed", "ih"), ("recur", "hh")):
                views[f"{name}_{ours}"] = getattr(unit, f"weight_{theirs}_l0").detach().T
                views[f"{name}_{ours}_bias"] = getattr(unit, f"bias_{theirs}_l0").detach()
        return views

    def losses(self, lessons: Sequence[_Lesson], rng: np.random.Generator) -> dict[str, Tensor]:
        """In nats, for each chord, span and pitch."""
        pieces, opened = np.array([each.piece for each in lessons]), facts.open_facts()
        dropped = (rng.random(pieces.shape) < OPEN_SHARE * self.training) & (opened >= 0)
        piece = torch.tensor(np.where(dropped, opened, pieces))

        chords = np.array([each.chords for each in lessons])
        before = np.pad(chords[:, :-1], ((0, 0), (1, 0)), constant_values=facts.NO_CHORD)
        rows = facts.chord_facts(np.indices(chords.shape)[1].ravel(), before.ravel())
        heard = np.array([each.heard * (rng.random() > UNHEARD_SHARE) for each in lessons])
        states = self._states(
            "chord",
            piece,
            torch.tensor(rows).view(*chords.shape, -1),
            torch.tensor(heard) @ self.tables["heard"],
        )
        logits = (states @ self.tables["chords"]).flatten(0, 1)
        losses = {"chord": functional.cross_entropy(logits, torch.tensor(chords).flatten())}

        sung = {at: each.notes for at, each in enumerate(lessons) if each.notes is not None}
        if sung:
            steps = pad_sequence(list(sung.values()), batch_first=True, padding_value=-1).long()
            states = self._states("tune", piece[list(sung)], steps[..., 6:].clip(0), 0)
            states, steps = states[steps[..., 0] >= 0], steps[steps[..., 0] >= 0]
            losses["span"] = functional.cross_entropy(states @ self.tables["spans"], steps[:, 0])
            states, steps = states[steps[:, 1] >= 0], steps[steps[:, 1] >= 0]
            features = pitch_features(states, dict(self.tables), steps[:, 2], steps[:, 3])
            logits = features[:, : len(PITCHES)]
            for columns in pitch_columns(steps[:, 4].numpy(), steps[:, 5].numpy()):
                logits = logits + features.gather(1, torch.tensor(columns))
            losses["pitch"] = functional.cross_entropy(logits, steps[:, 1])
        return losses

    def _states(self, network: str, piece: Tensor, steps: Tensor, more: Tensor | int) -> Tensor:
        table = self.tables[f"{network}_facts"]
        inputs = functional.embedding_bag(steps.flatten(0, 1), table, mode="sum")
        inputs = inputs.view(*steps.shape[:2], -1) + table[piece].sum(1)[:, None] + more
        return functional.dropout(self.units[network](inputs)[0], DROPOUT, self.training)


def train_themes(
    corpus: Corpus,
    count: int,
    *,
    seed: int = 0,
    start_from: ThemeModel | None = None,
    save: Callable[[ThemeModel], None],
) -> dict[str, float]:
    """Learn from about `count` more lead sheets. Returns the validation losses, in nats each.

    The model is given to `save` every two minutes, and at the end; never, if no song has a tune.
    """
    vocabulary, rng = corpus.vocabulary, np.random.default_rng(seed)
    torch.manual_seed(seed)
    lessons, networks = _lessons(corpus.training, vocabulary), _Networks()
    if not any(each.notes is not None for each in lessons):
        return {}
    if start_from:
        known = [start_from.vocabulary.genre_value(name) for name in (None, *vocabulary.genres)]
        for name, view in networks.stored().items():
            view.copy_(torch.tensor(start_from.weights[name]))
            if name.endswith("_facts"):
                view[: len(known)] = view[known]

    def trained(steps: int) -> ThemeModel:
        seen = steps * STEP_THEMES + (start_from.themes_seen if start_from else 0)
        return ThemeModel(vocabulary, seen, {n: w.numpy() for n, w in networks.stored().items()})

    batches = _batches(lessons, min(count, MAX_PASSES * len(lessons)), rng)
    optimiser = torch.optim.AdamW(networks.parameters(), betas=(0.9, 0.98), weight_decay=0.03)
    saved = time.monotonic()
    for step, batch in enumerate(tqdm(batches, desc="Training the themes", disable=None)):
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * rate_factor(step, 0, len(batches), 0.7)
        optimiser.zero_grad()
        torch.stack(list(networks.losses(batch, rng).values())).sum().backward()
        nn.utils.clip_grad_norm_(networks.parameters(), 1.0)
        optimiser.step()
        if time.monotonic() - saved > SAVE_SECONDS:
            save(trained(step + 1))
            saved = time.monotonic()
    save(trained(len(batches)))

    held_out = _lessons(corpus.validation, vocabulary)
    with torch.no_grad():
        losses = networks.eval().losses(held_out, rng) if held_out else {}
    return {name: float(loss) for name, loss in losses.items()}


def _batches(
    lessons: Sequence[_Lesson], count: int, rng: np.random.Generator
) -> list[list[_Lesson]]:
    """Lessons of like lengths go together, so that little of a batch is padding."""
    chances = np.array([each.weight for each in lessons])
    steps = max(count // STEP_THEMES, 1)
    drawn = rng.choice(len(lessons), steps * STEP_THEMES, p=chances / chances.sum())
    lengths = np.array([0 if each.notes is None else len(each.notes) for each in lessons])[drawn]
    # Chords with no tune are spread among all the lengths.
    lengths[lengths == 0] = rng.choice(lengths[lengths > 0], np.sum(lengths == 0))
    drawn = drawn[np.argsort(lengths + rng.normal(0, 4, len(drawn)))].reshape(steps, -1)
    return [[lessons[at] for at in batch] for batch in rng.permutation(drawn).tolist()]


def _lessons(songs: Sequence[Song], vocabulary: Vocabulary) -> list[_Lesson]:
    """Genres count by the square root of their size, and so do songs."""
    sizes: dict[str | None, float] = {}
    for song in songs:
        sizes[song.genre] = sizes.get(song.genre, 0) + song.weight
    lessons = []
    for song in songs:
        sheets = list(lead_sheets(song, vocabulary.lead))
        weight = song.weight / (sizes[song.genre] * max(len(sheets), 1)) ** 0.5
        lessons += [_lesson(song, sheet, vocabulary, weight) for sheet in sheets]
    return lessons


def _lesson(song: Song, sheet: LeadSheet, vocabulary: Vocabulary, weight: float) -> _Lesson:
    traits, notes = chord_traits(sheet.halves), None
    weights = np.zeros((2 * THEME_BARS, 12), np.float32)
    if sheet.onsets is not None and sheet.pitches is not None:
        onsets, pitches, ticks = sheet.onsets, sheet.pitches, THEME_BARS * song.bar_ticks
        traits |= tune_traits(onsets, pitches, ticks, METRES[song.metre])
        spans = np.diff([0, *onsets, ticks])
        ends = onsets + spans[1:].clip(max=song.bar_ticks)
        sounding = list(zip(onsets.tolist(), ends.tolist(), pitches.tolist(), strict=True))
        weights = facts.pitch_class_weights(sounding, song.metre, THEME_BARS)
        bars = [ThemeBar(song.bar_ticks, sheet.halves[2 * n :][:2], n) for n in range(THEME_BARS)]
        track, starts = ChordTrack(bars, song.metre), np.append(0, onsets)
        before = np.append([NO_PITCH] * 2, pitches[:-1])
        intervals = np.append([0] * 3, np.diff(pitches)[:-1])
        columns = [
            spans.clip(max=MAX_SPAN),
            np.append(-1, facts.pitch_index(pitches)),
            track.pitch_facts(starts, before, spans),
            track.note_facts(starts, before, intervals, np.append(-1, spans[:-1])),
        ]
        notes = torch.tensor(np.column_stack(columns), dtype=torch.int16)
    conditions = Conditions(song.genre, song.tempo_bpm, song.minor, song.swing_ticks)
    return _Lesson(
        facts.piece_facts(vocabulary, conditions, song.metre, traits),
        np.array([chord_answer(chord) for chord in sheet.halves]),
        facts.heard(weights),
        notes,
        # Tunes are the harder thing to learn.
        weight * (1 if notes is not None else 0.3),
    )
