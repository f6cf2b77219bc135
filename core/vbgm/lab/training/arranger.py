"""Training the arranger on the plans that real songs turn out to follow."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from vbgm.cue.parts import role_of
from vbgm.cue.plan import BarPlan, Closeness, PartPlan
from vbgm.lab.corpus.corpus import Corpus
from vbgm.lab.corpus.crops import Crop, draw_crop
from vbgm.lab.corpus.song import Song
from vbgm.lab.training.batches import (
    MAX_FAILED_DRAWS,
    MAX_PASSES,
    TOKENS_PER_BAR,
    OutOfKeyError,
    song_weights,
)
from vbgm.lab.training.loop import rate_factor
from vbgm.models.arranger.network import FIRST_ANSWER, Arranger, hidden_layers
from vbgm.models.arranger.questions import (
    ANSWERS,
    FACT_COUNT,
    MAX_SLACK,
    NEW,
    RESTS,
    STEADINESS_CLASSES,
    Arrangement,
    Question,
    chord_answer,
    spread_question,
    steadiness_question,
)
from vbgm.models.tokens.vocabulary import Vocabulary
from vbgm.music.metre import METRES

WIDTH, INNER_WIDTH = 128, 192
LEARNING_RATE, STEP_QUESTIONS = 4e-3, 512
# Each drawn bar is learned from this many times, as drawing one costs as much as learning from it.
EPOCHS = 2
CROP_BARS = (5, 9, 13, 17, 17, 25, 33)
PHRASE_BARS = 4
# How far the level that it is told may be from the truth, in ticks. The default control gives 3.
SLACKS = (0, 1, 2, 3, 3, 3, 3, 3, 4, MAX_SLACK, MAX_SLACK + 1)
# For each tick of slack, the level is off by this share of itself, over a crop and in each phrase.
CROP_ERROR, PHRASE_ERROR = 0.04, 0.045
VALIDATION_BARS = 6000
# Every question's facts are padded to this many, which none exceeds.
_MAX_FACTS = 58


def lessons(
    crop: Crop, vocabulary: Vocabulary, rng: np.random.Generator
) -> Iterator[tuple[Question, int]]:
    """Each question about a crop, with the answer that its song gives."""
    heard = {name for plan in crop.plans for name in plan.parts}
    available = tuple(name for name in vocabulary.part_names if name in heard)
    slack, steadiness = int(rng.choice(SLACKS)), _steadiness(crop.plans)
    levels = _phrase_levels(crop.plans, slack, rng)
    outlines = [
        replace(plan, parts=available, density=level)
        for plan, level in zip(crop.plans, levels, strict=True)
    ]
    arrangement = Arrangement(
        vocabulary,
        [crop.style] * len(outlines),
        outlines,
        slack=slack,
        steadiness={crop.style.genre: steadiness},
    )
    yield steadiness_question(vocabulary, crop.style, crop.plans[0].metre), steadiness
    for index, plan in enumerate(crop.plans):
        if plan.parts and not plan.final:
            yield from _spread_lessons(crop, index, vocabulary)
            yield from _harmony_lessons(arrangement, plan)
            yield from _part_lessons(arrangement, plan, available)
        arrangement.add(plan)


def train_arranger(
    corpus: Corpus, bars: int, *, seed: int = 0, start_from: Arranger | None = None
) -> tuple[Arranger, dict[str, float]]:
    """An arranger that has seen about `bars` more, and its validation loss in nats a question."""
    vocabulary, rng = corpus.vocabulary, np.random.default_rng(seed)
    bars = min(bars, MAX_PASSES * sum(song.bar_count for song in corpus.training))
    torch.manual_seed(seed)
    weights = _first_weights(vocabulary, start_from)
    optimiser = torch.optim.AdamW(
        weights.values(), betas=(0.9, 0.98), weight_decay=0.02, fused=True
    )
    drawn = _drawn_lessons(corpus.training, vocabulary, bars, rng)
    batches = [b for _ in range(EPOCHS) for b in torch.randperm(len(drawn)).split(STEP_QUESTIONS)]
    for step, batch in enumerate(tqdm(batches, desc="Training the arranger", disable=None)):
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * rate_factor(step, 0, len(batches), 0.7)
        optimiser.zero_grad()
        torch.autograd.backward(_losses(weights, drawn[batch]).mean())
        optimiser.step()

    held_out = _drawn_lessons(corpus.validation, vocabulary, min(VALIDATION_BARS, bars), rng)
    with torch.no_grad():
        losses = _losses(weights, held_out)
    arrays = {name: weight.detach().numpy() for name, weight in weights.items()}
    return Arranger(vocabulary, bars + (start_from.bars_seen if start_from else 0), arrays), {
        name: float(losses[held_out[:, 0] == index].mean()) for index, name in enumerate(ANSWERS)
    }


def _steadiness(plans: Sequence[BarPlan]) -> int:
    steady = [
        own.closeness >= Closeness.SAME_RHYTHM
        for plan in plans[2:]
        for own in plan.part_plans
        if own.source is not None and role_of(own.name) != "lead" and not plan.final
    ]
    return STEADINESS_CLASSES * sum(steady) // (len(steady) + 1)


def _phrase_levels(plans: Sequence[BarPlan], slack: int, rng: np.random.Generator) -> list[int]:
    """For each bar, its phrase's mean density for its length, as roughly as a picture says it."""
    phrases: list[list[BarPlan]] = []
    for plan in plans:
        if not phrases or plan.starts_section or plan.final or len(phrases[-1]) == PHRASE_BARS:
            phrases.append([])
        phrases[-1].append(plan)
    levels, crop_error = [], rng.normal(0, CROP_ERROR * slack)
    for phrase in phrases:
        share = sum(plan.density for plan in phrase) / sum(plan.ticks for plan in phrase)
        error = np.clip(
            share * rng.normal(crop_error, PHRASE_ERROR * slack), -slack / 16, slack / 16
        )
        levels += [max(round(plan.ticks * (share + error)), 1) for plan in phrase]
    return levels


def _spread_lessons(
    crop: Crop, index: int, vocabulary: Vocabulary
) -> Iterator[tuple[Question, int]]:
    def ticks(bar: int | None, name: str) -> set[int]:
        part = vocabulary.part_names.index(name)
        return set() if bar is None else {n.tick for n in crop.bars[bar] if n.part == part}

    plan = crop.plans[index]
    own = [each for each in plan.part_plans if each.closeness < Closeness.SAME_RHYTHM]
    fixed = {t for each in plan.part_plans if each not in own for t in ticks(index, each.name)}
    free = [(each.density, ticks(each.source, each.name)) for each in own]
    before = crop.plans[index - 1].density if index else 0
    if free:
        question, least = spread_question(vocabulary, crop.style, plan, fixed, free, before)
        yield question, plan.density - least


def _harmony_lessons(arrangement: Arrangement, plan: BarPlan) -> Iterator[tuple[Question, int]]:
    answer = arrangement.harmony_answer(plan.harmony)
    yield arrangement.harmony_question(), answer
    halves = 1 + (plan.ticks > METRES[plan.metre].second_chord_tick)
    for half, chord in enumerate(plan.harmony[:halves] if answer == NEW else ()):
        before = plan.harmony[:half]
        yield arrangement.chord_question(before), chord_answer(chord)
        if not before or chord_answer(chord) != chord_answer(before[0]):
            yield arrangement.bass_question(before, chord), (chord.bass - chord.root) % 12


def _part_lessons(
    arrangement: Arrangement, plan: BarPlan, available: Sequence[str]
) -> Iterator[tuple[Question, int]]:
    others: list[PartPlan] = []
    for name in available:
        facts, own = arrangement.part_facts(name, plan.harmony, others), plan.plan_of(name)
        answer = arrangement.source_answer(own.source) if name in plan.parts else RESTS
        yield arrangement.part_question("source", facts, plan.harmony, PartPlan(name)), answer
        if answer == RESTS:
            continue
        if own.source is not None:
            so_far = PartPlan(name, source=own.source)
            yield arrangement.part_question("closeness", facts, plan.harmony, so_far), own.closeness
        if own.closeness < Closeness.SAME_RHYTHM:
            yield arrangement.part_question("density", facts, plan.harmony, own), own.density
        others.append(own)


def _drawn_lessons(
    songs: Sequence[Song], vocabulary: Vocabulary, bars: int, rng: np.random.Generator
) -> Tensor:
    """A row for each question: its index, its answer, then its facts, padded with `FACT_COUNT`."""
    chances = song_weights(songs, bars * TOKENS_PER_BAR).cumsum()
    index_of = {name: index for index, name in enumerate(ANSWERS)}
    tables, failures = [], 0
    while bars > 0:
        song = songs[int(chances.searchsorted(rng.random() * chances[-1]))]
        crop = draw_crop(song, vocabulary, rng, int(rng.choice(CROP_BARS)))
        failures = 0 if crop else failures + 1
        if failures > MAX_FAILED_DRAWS:
            raise OutOfKeyError
        if crop:
            bars -= len(crop.plans)
            rows = [
                [index_of[name], answer, *facts, *[FACT_COUNT] * (_MAX_FACTS - len(facts))]
                for (name, facts), answer in lessons(crop, vocabulary, rng)
            ]
            tables.append(np.array(rows, np.int16).reshape(-1, 2 + _MAX_FACTS))
    return torch.from_numpy(np.concatenate(tables))


def _first_weights(vocabulary: Vocabulary, start_from: Arranger | None) -> dict[str, Tensor]:
    if start_from:
        weights = {name: torch.tensor(array) for name, array in start_from.weights.items()}
        genres = weights["facts"][len(ANSWERS) :][: len(vocabulary.genres) + 1]
        known = [start_from.vocabulary.genre_value(name) for name in (None, *vocabulary.genres)]
        genres[:] = torch.tensor(start_from.weights["facts"][len(ANSWERS) :][known])
    else:
        weights = {
            "facts": 0.1 * torch.randn(FACT_COUNT + 1, WIDTH),
            "answers": torch.zeros(sum(ANSWERS.values()), WIDTH),
        }
        for layer in range(2):
            weights[f"expand{layer}"] = torch.randn(WIDTH, INNER_WIDTH) / WIDTH**0.5
            weights[f"contract{layer}"] = torch.zeros(INNER_WIDTH, WIDTH)
    return {name: weight.requires_grad_() for name, weight in weights.items()}


def _losses(weights: dict[str, Tensor], rows: Tensor) -> Tensor:
    questions, answers, facts = rows[:, 0].long(), rows[:, 1].long(), rows[:, 2:].long()
    summed = functional.embedding_bag(facts, weights["facts"], mode="sum", padding_idx=FACT_COUNT)
    logits = hidden_layers(summed, weights) @ weights["answers"].T
    asked = torch.repeat_interleave(torch.tensor(list(ANSWERS.values())))
    logits = logits.masked_fill(asked != questions[:, None], -torch.inf)
    firsts = torch.tensor(list(FIRST_ANSWER.values()))
    return functional.cross_entropy(logits, firsts[questions] + answers, reduction="none")
