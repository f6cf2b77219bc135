"""From a hidden vector to logits for the next token's attributes.

Both kinds of heads work in two calls. `first` predicts what needs no earlier choice; `chained`
predicts the rest from `chosen`, the next token's attributes as far as they are known.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from vbgm.models.tokens.columns import ATTRIBUTES, COLUMN, echo_columns
from vbgm.models.tokens.vocabulary import MAX_PARTS
from vbgm.music.metre import TICKS_PER_BAR

Logits = dict[str, Tensor]

# Melodic intervals are told apart up to this many semitones either way.
MAX_INTERVAL = 24
# A bare logit has one weight to move where a hidden vector has hundreds, so it takes longer steps.
PACE_SCALE = 8.0
_COUNTS = TICKS_PER_BAR + 2


class CopyingHead(nn.Module):
    """Logits, plus a bonus that the context sets for each value that an echo offers.

    `also` and `added` are more columns that offer a value: format 1's, and those new in format 2.
    """

    pointers: Tensor

    def __init__(self, width: int, name: str, also: Sequence[int], added: Sequence[int]) -> None:
        super().__init__()
        # Format 2's pointers come last, so that format 1's weights only need rows of zeros.
        *earlier, later = echo_columns(name)
        pointers = [*earlier, *also, later, *added]
        self.register_buffer("pointers", torch.tensor(pointers), persistent=False)
        self.sizes = [ATTRIBUTES[name], len(pointers)]
        self.output = nn.Linear(width, sum(self.sizes))
        nn.init.zeros_(self.output.weight)

    def forward(self, hidden: Tensor, rows: Tensor, applies: Tensor | None = None) -> Tensor:
        """`applies` marks the echoes whose offer still stands, given what has been chosen."""
        output: Tensor = self.output(hidden).float()
        logits, bonus = output[..., : self.sizes[0]], output[..., self.sizes[0] :]
        offered = rows[..., self.pointers]
        stands = offered > 0 if applies is None else applies
        return logits.scatter_add(-1, offered, bonus * stands)


class ChainedHeads(nn.Module):
    """Tick, then part, then strength; pitch, then duration and velocity."""

    pitches: Tensor
    bits: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        also = {
            "pitch": (*echo_columns("moved_pitch")[:-1], COLUMN["last_pitch"]),
            "duration": (COLUMN["last_duration"], COLUMN["duration"]),
            "velocity": (COLUMN["last_velocity"], COLUMN["velocity"]),
        }
        added = {
            "pitch": echo_columns("moved_pitch")[-1:],
            "tick": [COLUMN["given_tick"]],
            "part": [COLUMN["given_part"]],
        }
        self.heads = nn.ModuleDict(
            {n: CopyingHead(width, n, also.get(n, ()), added.get(n, ())) for n in ATTRIBUTES}
        )
        self.relations = nn.Linear(width, 12 + 2 + 2 * MAX_INTERVAL + 1 + 2)
        nn.init.zeros_(self.relations.weight)
        self.mix = nn.Linear(width, width)
        self.given = nn.ModuleDict(
            {name: nn.Embedding(ATTRIBUTES[name], width) for name in ("tick", "part", "pitch")}
        )
        self.advance = nn.Embedding(ATTRIBUTES["tick"], width)
        for table in (*self.given.values(), self.advance):
            nn.init.normal_(table.get_parameter("weight"), std=0.3)
        # A part's logit, by the onsets that it has still to play and the ticks that remain.
        self.pace = nn.Embedding(_COUNTS * _COUNTS, 1)
        nn.init.zeros_(self.pace.weight)
        self.register_buffer("pitches", torch.arange(ATTRIBUTES["pitch"]) - 1, persistent=False)
        bits = (torch.arange(64).view(-1, 1) >> torch.arange(6) & 1).float()
        self.register_buffer("bits", bits, persistent=False)

    def first(self, hidden: Tensor, rows: Tensor) -> Logits:
        """Logits for kind, density, tick and pitch."""
        logits = {name: self.heads[name](hidden, rows) for name in ("kind", "density", "tick")}
        logits["pitch"] = self.heads["pitch"](hidden, rows) + self._relations(hidden, rows)
        return logits

    def chained(self, hidden: Tensor, rows: Tensor, chosen: Tensor) -> Logits:
        """Logits for part, strength, duration and velocity."""
        tick, part, pitch = (chosen[..., COLUMN[name]] for name in ("tick", "part", "pitch"))
        mixed = self.mix(hidden)
        advance = (tick - rows[..., COLUMN["tick"]]).clamp(min=0)
        at_tick = mixed + self.given["tick"](tick) + self.advance(advance)
        at_part = functional.relu(at_tick + self.given["part"](part))
        at_pitch = functional.relu(mixed + self.given["pitch"](pitch))
        same_tick = rows[..., echo_columns("tick")] == tick.unsqueeze(-1)
        same_place = same_tick & (rows[..., echo_columns("part")] == part.unsqueeze(-1))
        on_given = (rows[..., COLUMN["given_tick"]] == tick).unsqueeze(-1)
        parts = self.heads["part"](at_tick.relu(), rows, torch.cat([same_tick, on_given], -1))
        remaining = (rows[..., COLUMN["bar_ticks"]] - tick).clamp(min=0).unsqueeze(-1)
        left = rows[..., COLUMN["left0"] : COLUMN["left0"] + MAX_PARTS]
        pace = PACE_SCALE * self.pace(left * _COUNTS + remaining).squeeze(-1)
        return {
            "part": parts + functional.pad(pace, (1, 0)),
            "strength": self.heads["strength"](at_part, rows, same_place),
            "duration": self.heads["duration"](at_pitch, rows),
            "velocity": self.heads["velocity"](at_pitch, rows),
        }

    def _relations(self, hidden: Tensor, rows: Tensor) -> Tensor:
        """Each pitch scored against the chord, what is sounding, and the note before.

        So what is learned over one chord, or from one note, holds for all the others.
        """
        scores: Tensor = self.relations(hidden).float()
        degrees, doubles, clashes = scores[..., :12], scores[..., 12:13], scores[..., 13:14]
        root = rows[..., COLUMN["chord"], None]
        sounding, tones = (
            torch.cat(
                [self.bits[rows[..., COLUMN[f"{name}_{six}"]]] for six in ("low", "high")], -1
            )
            for name in ("sounding", "tones")
        )
        is_bass = self.pitches[1:13] == (root + rows[..., COLUMN["bass_degree"], None]) % 12
        by_class = degrees.gather(-1, (self.pitches[1:13] + 24 - root) % 12)
        by_class = by_class + doubles * sounding
        by_class = by_class + clashes * (sounding.roll(1, -1) + sounding.roll(-1, -1))
        by_class = by_class + scores[..., -2:-1] * tones + scores[..., -1:] * is_bass
        anchor = rows[..., COLUMN["anchor_pitch"], None] - 1
        interval = (self.pitches - anchor).clamp(-MAX_INTERVAL, MAX_INTERVAL) + MAX_INTERVAL
        pitched = torch.cat([by_class] * 11, dim=-1)[..., :128]
        by_interval = scores[..., 14:].gather(-1, interval) * (anchor >= 0)
        return functional.pad(pitched, (1, len(self.pitches) - 129)) + by_interval


class PaperHeads(nn.Module):
    """The type first, then six independent heads that see it. The paper has no velocity."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.kind = nn.Linear(width, ATTRIBUTES["kind"])
        self.given_kind = nn.Embedding(ATTRIBUTES["kind"], 32)
        self.mix = nn.Linear(width + 32, width)
        self.heads = nn.ModuleDict(
            {
                name: nn.Linear(width, size)
                for name, size in ATTRIBUTES.items()
                if name not in ("kind", "velocity")
            }
        )

    def first(self, hidden: Tensor, rows: Tensor) -> Logits:
        """Logits for kind."""
        return {"kind": self.kind(hidden)}

    def chained(self, hidden: Tensor, rows: Tensor, chosen: Tensor) -> Logits:
        """Logits for the other six attributes."""
        mixed = self.mix(torch.cat([hidden, self.given_kind(chosen[..., COLUMN["kind"]])], dim=-1))
        return {name: head(mixed) for name, head in self.heads.items()}
