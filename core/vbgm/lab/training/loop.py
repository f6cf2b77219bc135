"""The training loop: one process or many under ``torchrun``, on CPU or CUDA."""

import os
import time
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from torch import Tensor, distributed
from torch.utils.data import DataLoader
from tqdm import tqdm

from vbgm.lab.corpus.corpus import Corpus
from vbgm.lab.network.network import MusicTransformer, summed_losses
from vbgm.lab.network.presets import Architecture, Preset
from vbgm.lab.training.batches import Sequences, song_weights
from vbgm.lab.training.checkpoints import Weights, padded, save_weights, widened
from vbgm.lab.training.hardware import (
    choose_attention,
    choose_feed,
    mixed_precision,
    without_denormals,
)
from vbgm.lab.training.optimiser import make_optimisers
from vbgm.lab.training.validation import Measurement, Validator, plot_history
from vbgm.support.errors import InputError
from vbgm.support.files import whole_file

WARMUP_STEPS = 40
CHECKPOINT_SECONDS = 120


@dataclass(frozen=True)
class Run:
    """What to train, and where."""

    folder: Path
    preset: Preset
    seed: int = 0
    start_from: Weights | None = None
    attention: str | None = None
    """``torch`` or ``fast-transformers``; by default, the fastest on the device."""
    stop_after_tokens: int | None = None
    """Pause here, short of the preset's tokens, with the schedule unchanged."""
    measurements: int = 8
    """Of validation loss, spread over the run."""
    quiet: bool = False


def rate_factor(step: int, first_step: int, last_step: int, decay_share: float) -> float:
    """Warm up, hold, then fall in a line to nearly nothing."""
    length = last_step - first_step
    warming = (step - first_step + 1) / min(WARMUP_STEPS, length / 10 + 1)
    return min(1.0, warming, (last_step - step) / (decay_share * length))


class Trainer:
    """A run's state. Making one resumes from the run's folder, if that holds a checkpoint."""

    def __init__(self, corpus: Corpus, run: Run) -> None:
        self.corpus, self.run = corpus, run
        self.device = torch.device("cpu")
        if torch.cuda.is_available():
            self.device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", "0")))
            torch.cuda.set_device(self.device)
        self.rank, self.processes = 0, 1
        if distributed.is_torchelastic_launched():
            distributed.init_process_group()
            self.rank, self.processes = distributed.get_rank(), distributed.get_world_size()
        preset = run.preset
        if preset.sequences_per_step % self.processes:
            raise InputError(f"--batch must be a multiple of the {self.processes} processes")

        torch.manual_seed(run.seed)
        kernels = choose_attention(run.attention, self.device), choose_feed(self.device)
        self.network = MusicTransformer(preset.architecture, *kernels).to(self.device)
        self.optimisers = make_optimisers(self.network, preset.learning_rate)
        self._groups = [(g, g["lr"]) for each in self.optimisers for g in each.param_groups]
        self.step_tokens = preset.sequence_tokens * preset.sequences_per_step
        self.history: list[Measurement] = []
        self.step = self.first_step = self.tokens_seen = 0
        if run.start_from:
            self.network.load_state_dict(run.start_from.tensors)
            self.network.introduce_genres(len(run.start_from.vocabulary.genres))
            self.tokens_seen = run.start_from.tokens_seen
            self.step = self.first_step = self.tokens_seen // self.step_tokens
        if self._checkpoint.exists():
            self._resume()

    @without_denormals()
    def train(self) -> Weights:
        """Train to the end of the run, or to its pause."""
        run, preset = self.run, self.run.preset
        run.folder.mkdir(parents=True, exist_ok=True)
        last_step = self._step_after(preset.tokens)
        stop_step = min(last_step, self._step_after(run.stop_after_tokens or preset.tokens))
        steps = range(self.step, stop_step)
        if steps:
            self._train(steps, last_step)
        elif self.rank == 0 and not self._weights_file.exists():
            # An arranger that was trained alone can be gone on from only beside some weights.
            save_weights(self._weights(), self._weights_file)
        if distributed.is_initialized():
            distributed.barrier()
            distributed.destroy_process_group()
        return self._weights()

    def _train(self, steps: range, last_step: int) -> None:
        run, preset = self.run, self.run.preset
        validator = Validator(self.corpus, preset.sequence_tokens)
        measure_every = max((last_step - self.first_step) // run.measurements, 1)
        saved_at = time.monotonic()
        with tqdm(
            desc="Training",
            total=(last_step - self.first_step) * self.step_tokens,
            initial=(self.step - self.first_step) * self.step_tokens,
            unit=" tokens",
            unit_scale=True,
            disable=self.rank != 0 or run.quiet,
        ) as progress:
            for batch in self._batches(steps):
                rate = rate_factor(self.step, self.first_step, last_step, preset.decay_share)
                loss = self._update(batch.to(self.device), rate)
                progress.set_postfix(loss=f"{loss:.3f}", refresh=False)
                progress.update(self.step_tokens)
                if self.rank != 0:
                    continue
                if self.step % measure_every == 0 or self.step == last_step:
                    self.history.append(validator.measure(self.network, self.tokens_seen))
                    if not run.quiet:
                        progress.write(str(self.history[-1]))
                        plot_history(self.history, run.folder / "loss.png")
                if self.step == steps.stop or time.monotonic() - saved_at > CHECKPOINT_SECONDS:
                    self._save()
                    saved_at = time.monotonic()

    def _step_after(self, tokens: int) -> int:
        """Tokens are the run's own, whatever the weights that it started from had seen."""
        return self.first_step - (-tokens // self.step_tokens)

    def _batches(self, steps: range) -> DataLoader[Tensor]:
        preset, songs = self.run.preset, self.corpus.training
        sequences = Sequences(
            songs,
            self.corpus.vocabulary,
            tokens=preset.sequence_tokens,
            seed=self.run.seed,
            weights=song_weights(songs, preset.tokens),
        )
        size = preset.sequences_per_step
        shares = [list(range(s * size + self.rank, (s + 1) * size, self.processes)) for s in steps]
        # On a CPU the cores are better spent on the network.
        workers = (
            min(os.cpu_count() or 1, 16) // self.processes if self.device.type == "cuda" else 0
        )
        return DataLoader(sequences, batch_sampler=shares, num_workers=workers)

    def _loss(self, rows: Tensor) -> Tensor:
        with mixed_precision(self.device):
            logits = self.network(rows)
        return torch.stack(list(summed_losses(logits, rows).values())).sum() / self.step_tokens

    def _update(self, batch: Tensor, rate: float) -> float:
        """Take one step, and return its loss in nats a token."""
        torch.manual_seed(hash((self.run.seed, self.step, self.rank)))
        self.network.zero_grad()
        total = 0.0
        # One sequence at a time stays in a CPU's cache; a GPU wants them all at once.
        for rows in batch.split(1 if self.device.type == "cpu" else len(batch)):
            loss = self._loss(rows)
            torch.autograd.backward(loss)
            total += loss.item()
        if self.processes > 1:
            gradients = [p.grad for p in self.network.parameters() if p.grad is not None]
            flat = torch.cat([gradient.flatten() for gradient in gradients])
            distributed.all_reduce(flat)
            pieces = flat.split([gradient.numel() for gradient in gradients])
            for gradient, summed in zip(gradients, pieces, strict=True):
                gradient.copy_(summed.view_as(gradient))
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0, error_if_nonfinite=True)
        for group, full_rate in self._groups:
            group["lr"] = full_rate * rate
        with mixed_precision(self.device):
            for optimiser in self.optimisers:
                optimiser.step()
        self.step += 1
        self.tokens_seen += self.step_tokens
        return total * self.processes

    @property
    def _checkpoint(self) -> Path:
        return self.run.folder / "checkpoint.pt"

    @property
    def _weights_file(self) -> Path:
        return self.run.folder / "weights.safetensors"

    def _identity(self) -> dict[str, object]:
        return {
            "architecture": asdict(self.run.preset.architecture),
            "genres": self.corpus.vocabulary.genres,
            "batch": self.step_tokens,
        }

    def _weights(self) -> Weights:
        shape, vocabulary = self.network.shape, self.corpus.vocabulary
        return Weights(shape, vocabulary, self.tokens_seen, self.network.state_dict())

    def _save(self) -> None:
        state = {
            "identity": self._identity(),
            "position": (self.step, self.first_step, self.tokens_seen),
            "network": self.network.state_dict(),
            "optimisers": [optimiser.state_dict() for optimiser in self.optimisers],
            "history": [asdict(measurement) for measurement in self.history],
        }
        with whole_file(self._checkpoint) as file:
            torch.save(state, file)
        save_weights(self._weights(), self._weights_file)

    def _resume(self) -> None:
        state = torch.load(self._checkpoint, map_location=self.device, weights_only=True)
        saved_identity = state["identity"]
        saved_identity["architecture"] = asdict(
            Architecture.from_dict(saved_identity["architecture"])
        )
        for name, value in self._identity().items():
            if saved_identity[name] != value:
                raise InputError(f"{self.run.folder} holds a run with another {name}; use a new -o")
        self.step, self.first_step, self.tokens_seen = state["position"]
        self.network.load_state_dict(widened(state["network"], self.network.shape))
        for optimiser, saved in zip(self.optimisers, state["optimisers"], strict=True):
            # An older run has fewer columns, and lacks the last of the network's tensors.
            weights = [weight for group in optimiser.param_groups for weight in group["params"]]
            last = saved["param_groups"][-1]
            last["params"] = list(range(last["params"][0], len(weights)))
            for index, moments in saved["state"].items():
                moments |= {k: padded(v, weights[index]) for k, v in moments.items() if v.dim()}
            optimiser.load_state_dict(saved)
        groups = [group for optimiser in self.optimisers for group in optimiser.param_groups]
        self._groups = [(new, rate) for new, (_, rate) in zip(groups, self._groups, strict=True)]
        self.history = [Measurement(**measurement) for measurement in state["history"]]
