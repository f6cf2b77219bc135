"""A trained model: a folder with ``model.json``, the CMT's two graphs, and two smaller models."""

import hashlib
import json
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

import onnxruntime

from vbgm.models.arranger.network import ARRANGER_FILE, Arranger
from vbgm.models.sessions import SHIPPED, open_session
from vbgm.models.themes.known_tunes import KNOWN_TUNES_FILE, KnownTunes, Line
from vbgm.models.themes.network import THEMES_FILE, ThemeModel
from vbgm.models.tokens.columns import CHUNK_TOKENS, FORMAT_1_LAYOUT, Layout, is_known
from vbgm.models.tokens.vocabulary import NES, Part, Vocabulary
from vbgm.styles.style import learned_as
from vbgm.support.errors import InputError

MODEL_FORMAT = 2
DESCRIPTION_FILE, STEP_FILE, CHAIN_FILE = "model.json", "step.onnx", "chain.onnx"


@dataclass(frozen=True)
class Statistics:
    """What spotting needs to know about the corpus, and about real footage."""

    density_quantiles: list[float]
    motion_quantiles: list[float]
    """Evenly spaced quantiles, like those of density, in frame heights a second."""
    genre_density_quantiles: dict[str, list[float]] = field(default_factory=dict)
    """For the genres that have enough songs."""
    genre_lineups: dict[str, dict[str, float]] = field(default_factory=dict)
    """For the same genres: parts that play together, with spaces between, and their share."""

    def densities_of(self, genre: str) -> list[float]:
        """A genre's quantiles of density, or its kin's, or the whole corpus's."""
        by_genre = self.genre_density_quantiles
        return by_genre.get(learned_as(genre, by_genre), self.density_quantiles)


@dataclass(frozen=True)
class Model:
    """A loaded model. It holds no state, so threads can share it."""

    hash: str
    vocabulary: Vocabulary
    layout: Layout
    folder: Path
    statistics: Statistics
    paper: bool
    """It has the paper's architecture, and is controlled by the paper's coin flips."""
    bar_by_bar: bool
    """It samples every bar in turn, as the paper does, and develops no themes or figures."""
    tokens_seen: int
    step: onnxruntime.InferenceSession
    chain: onnxruntime.InferenceSession

    @cached_property
    def arranger(self) -> Arranger:
        """The model that plans the bars."""
        own = self.folder / ARRANGER_FILE
        return Arranger.load(own) if own.exists() else shipped_arranger(self.vocabulary.parts)

    @cached_property
    def themes(self) -> ThemeModel:
        """The model that writes tunes and chords."""
        own = self.folder / THEMES_FILE
        return ThemeModel.load(own) if own.exists() else shipped_themes(self.vocabulary.parts)

    @cached_property
    def known_tunes(self) -> tuple[KnownTunes, ...]:
        """Its own training tunes, and the shipped models', from which it may have learned."""
        folders = dict.fromkeys(
            [SHIPPED / "band", _shipped_folder(self.vocabulary.parts), self.folder]
        )
        paths = (folder / KNOWN_TUNES_FILE for folder in folders)
        return tuple(KnownTunes.load(path) for path in paths if path.exists())

    def longest_known_run(self, line: Line) -> tuple[int, int]:
        """As `KnownTunes.longest_run`, among all the tunes that it has learned from."""
        return max(known.longest_run(line) for known in self.known_tunes)

    @cached_property
    def step_outputs(self) -> list[str]:
        """The names of the step graph's outputs, in order."""
        return [node.name for node in self.step.get_outputs()]

    @cached_property
    def step_tokens(self) -> int:
        """The most tokens that the step graph reads in one run. Format 1's reads one."""
        return 1 if self.step.get_inputs()[0].shape[0] == 1 else CHUNK_TOKENS

    @cached_property
    def chain_inputs(self) -> list[str]:
        """The inputs that the chain graph uses."""
        return [node.name for node in self.chain.get_inputs()]

    @cached_property
    def chain_outputs(self) -> list[str]:
        """The attributes that the chain graph predicts."""
        return [node.name for node in self.chain.get_outputs()]


def shipped_models() -> list[str]:
    """The names of the models in the package."""
    return sorted(path.parent.name for path in SHIPPED.glob(f"*/{DESCRIPTION_FILE}"))


def load_model(name: str) -> Model:
    """A shipped model by its name, or a trained one by its folder."""
    if name.lower() in shipped_models():
        return _load_shipped(name.lower())
    if not (Path(name) / DESCRIPTION_FILE).is_file():
        raise InputError(
            f"unknown model {name!r}; choose from {', '.join(shipped_models())},"
            " or give a folder that vbgm train wrote"
        )
    return _load(Path(name))


@cache
def shipped_arranger(parts: tuple[Part, ...]) -> Arranger:
    """The package's arranger for these parts. A model folder that has none of its own uses it."""
    return Arranger.load(_shipped_folder(parts) / ARRANGER_FILE)


@cache
def shipped_themes(parts: tuple[Part, ...]) -> ThemeModel:
    """The package's theme model for these parts, for a model folder that has none of its own."""
    return ThemeModel.load(_shipped_folder(parts) / THEMES_FILE)


def _shipped_folder(parts: tuple[Part, ...]) -> Path:
    return SHIPPED / ("nes" if parts == NES else "band")


@cache
def _load_shipped(name: str) -> Model:
    return _load(SHIPPED / name)


def _load(folder: Path) -> Model:
    try:
        described, step, chain = (
            (folder / name).read_bytes() for name in (DESCRIPTION_FILE, STEP_FILE, CHAIN_FILE)
        )
        description = json.loads(described)
        layout = description.get("columns", FORMAT_1_LAYOUT)
        if description["format"] > MODEL_FORMAT or not is_known(layout):
            raise InputError(f"the model in {folder} is from a newer vbgm; upgrade to use it")
        if hashlib.sha256(step + chain).hexdigest() != description["hash"]:
            raise InputError(f"the model in {folder} is damaged: its files do not match their hash")
        statistics = description["statistics"]
        return Model(
            hash=description["hash"],
            vocabulary=Vocabulary.from_dict(description["vocabulary"]),
            layout=layout,
            folder=folder,
            statistics=Statistics(
                statistics["density_quantiles"],
                statistics["motion_quantiles"],
                statistics.get("genre_density_quantiles", {}),
                statistics.get("genre_lineups", {}),
            ),
            paper=description["architecture"]["paper"],
            bar_by_bar=description["architecture"]["paper"],
            tokens_seen=description["tokens_seen"],
            step=open_session(step),
            chain=open_session(chain),
        )
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"the model in {folder} is damaged: {error}") from error
