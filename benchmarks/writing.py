"""Plain faults and variety, over 60 s takes of every genre and mood.

python -m benchmarks.writing TAKES_A_GENRE FIRST_SEED
"""

import sys
from collections import Counter, defaultdict
from itertools import pairwise, product
from statistics import fmean

import vbgm
from vbgm.cue.moods import MOODS
from vbgm.cue.parts import role_of
from vbgm.cue.score import Cue
from vbgm.lab.evaluation.plain_faults import Written, plain_faults
from vbgm.styles.style import genres

# Two tunes open alike if so many of their notes move by the same intervals, in any rhythm and key.
OPENING_NOTES = 8


def opening(cue: Cue) -> tuple[int, ...]:
    """The intervals with which the tune starts."""
    tune = [
        note.pitch
        for track in cue.score.tracks
        for note in track.notes
        if role_of(note.role or track.name) == "lead"
    ]
    return tuple(b - a for a, b in pairwise(tune[:OPENING_NOTES]))


def main() -> None:
    """Print the figures."""
    count, first_seed = map(int, sys.argv[1:])
    faults, faulty, repeats, openings = Counter[str](), 0, [], []
    progressions: dict[str, Counter[object]] = defaultdict(Counter)
    kinds = [{"genre": genre} for genre in genres()] + [{"model": "nes"}]
    for seed, (take, kind) in enumerate(product(range(count), kinds), first_seed):
        mood = list(MOODS)[take % len(MOODS)]
        cue = vbgm.score(None, duration=60, seed=seed, mood=mood, **kind)
        (name,) = kind.values()
        found = list(plain_faults(cue))
        faults.update(f"{fault} ({name})" for fault in found)
        faulty += bool(found)
        repeats += Written.of(cue).repeats
        openings.append(opening(cue))
        progressions[name][tuple(bar.chords[0] for bar in cue.sheet.bars[:4])] += 1
    print(f"{faulty} of {len(openings)} takes have a plain fault")
    for fault, takes in faults.most_common():
        print(f"  {takes}: {fault}")
    print(f"{fmean(repeats):.1%} of the tunes' notes repeat the last pitch")
    batches = [len(set(openings[at : at + 80])) for at in range(0, len(openings) - 79, 80)]
    print("Different openings in each 80 takes:", *batches)
    print("The share of takes that open with a genre's commonest four bars' chords:")
    for name, counts in progressions.items():
        print(f"  {name}: {max(counts.values()) / count:.0%}")


if __name__ == "__main__":
    main()
