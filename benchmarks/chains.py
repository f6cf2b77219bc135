"""Random chains of revisions, to show that no lock or edit is lost and that nothing crashes.

python -m benchmarks.chains 5000

Each chain locks or edits a short cue, and then changes it four times. The notes come from the
tests' small model unless --model names another. The exit status is 1 if any chain fails.
"""

import argparse
import re
import sys
import time
import traceback
from collections import Counter

from tests.revision.chains import SMALL_MODEL, chain


def kind_of(refusal: str) -> str:
    """A refusal without its numbers."""
    return re.sub(r"bars? [\d, -]*\d|\d+([./]\d+)?", "N", refusal)


def main() -> None:
    """Print each failure's seed as it comes, and then the counts."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int)
    parser.add_argument("--first", type=int, default=0, metavar="SEED")
    parser.add_argument("--model", default=SMALL_MODEL)
    options = parser.parse_args()
    steps, failures, refusals = 0, 0, Counter[str]()
    for seed in range(options.first, options.first + options.count):
        try:
            for step in chain(seed, options.model):
                steps += 1
                refusals.update([kind_of(step.refusal)] if step.refusal else [])
        except Exception as error:
            failures += 1
            print(f"Seed {seed} failed:", *traceback.format_exception(error, limit=-2), flush=True)
    print(f"{options.count} chains, {steps} steps, {refusals.total()} refused, {failures} failed")
    for kind, count in refusals.most_common():
        print(f"{count:6}  {kind}")
    print(f"{time.process_time() / options.count:.2f} s of CPU a chain")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
