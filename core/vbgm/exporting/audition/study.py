"""The listening study of section 5.4 of the CMT paper: what is asked, and how it is saved."""

from dataclasses import dataclass

# The paper names no scale. Its questions come from Hsiao et al. (2021), and its means lie in this.
HIGHEST_RATING = 5
MELODIOUSNESS, COMPATIBILITY = "Melodiousness", "Compatibility"


@dataclass(frozen=True)
class RatingScale:
    """One rating. `group` is the row of the paper's Table 2 that it counts towards."""

    name: str
    title: str
    group: str
    text: str


QUESTIONS = (
    RatingScale("richness", "Richness", MELODIOUSNESS, "Is it varied and interesting?"),
    RatingScale(
        "correctness",
        "Correctness",
        MELODIOUSNESS,
        "Is it free of mistakes, such as odd chords, sudden gaps or awkward playing?",
    ),
    RatingScale("structuredness", "Structuredness", MELODIOUSNESS, "Do ideas return and develop?"),
    RatingScale("rhythmicity", "Rhythmicity", COMPATIBILITY, "Does its pace suit the movement?"),
    RatingScale(
        "correspondence",
        "Correspondence",
        COMPATIBILITY,
        "Do its accents and changes fall on the cuts and the action?",
    ),
    RatingScale(
        "structure_consistency",
        "Structure consistency",
        COMPATIBILITY,
        "Does it begin, develop and end with the picture?",
    ),
)

# A row for each take. `sheet` is a random name for one listener's answers to one page.
COLUMNS = (
    *("sheet", "musician", "video", "take", "model", "control", "heard_as"),
    *(question.name for question in QUESTIONS),
    "rank",
)
