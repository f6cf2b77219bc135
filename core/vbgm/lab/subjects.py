"""Work out the vector of each subject in ``styles/subjects.toml``, with SigLIP's text half.

Run it as ``python -m vbgm.lab.subjects [FOLDER]`` after ``pip install ".[subjects]"``. The model
comes from its hub, or from the folder. Only subjects that are new are worked out.
"""

import sys
from collections.abc import Sequence

import numpy as np
import torch
from transformers import AutoTokenizer, SiglipTextModel

from vbgm.styles.subjects import subjects
from vbgm.support.arrays import Floats
from vbgm.vision.sight.recognition import VECTORS_FILE, subject_vectors
from vbgm.vision.sight.weights import REPOSITORY, REVISION

SENTENCE = "a video still of {}."
_BATCH = 32


def text_vectors(shown: Sequence[str], source: str) -> Floats:
    """A unit vector for each subject."""
    tokenizer = AutoTokenizer.from_pretrained(source, revision=REVISION)
    network = SiglipTextModel.from_pretrained(source, revision=REVISION)
    sentences = [SENTENCE.format(subject) for subject in shown]
    # It was trained on sentences padded to one length, and reads its result at the last place.
    tokens = tokenizer(sentences, padding="max_length", return_tensors="pt")["input_ids"]
    with torch.inference_mode():
        vectors = torch.cat([network(batch).pooler_output for batch in tokens.split(_BATCH)])
    return torch.nn.functional.normalize(vectors).numpy()


def main(source: str = REPOSITORY) -> None:
    """Bring the shipped vectors up to date."""
    known = dict(zip(*subject_vectors(), strict=True))
    if new := [subject for subject in subjects() if subject not in known]:
        known |= zip(new, text_vectors(new, source), strict=True)
    vectors = np.array([known[subject] for subject in subjects()], np.float16)
    np.savez(VECTORS_FILE, subjects=np.array(list(subjects()), "S"), vectors=vectors)
    print(f"{len(vectors)} subjects, {len(new)} of them new")


if __name__ == "__main__":
    main(*sys.argv[1:])
