import re
import shutil

import numpy as np
import pytest

from vbgm.cli.main import main
from vbgm.exporting.midi import write_midi
from vbgm.lab.evaluation.measures import measure
from vbgm.lab.evaluation.pieces import cue_piece
from vbgm.lab.papers import ablation, classifier, variants
from vbgm.lab.papers.algorithm1 import paper_piece
from vbgm.lab.training import validation
from vbgm.models.model import load_model


def printed(capsys, *arguments):
    assert main([*map(str, arguments)]) == 0
    return [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]


def test_evaluate_prints_its_tables(clip, tmp_path, capsys):
    shutil.copy(clip, tmp_path)
    lines = printed(capsys, "evaluate", tmp_path, "--seeds", 1)
    assert any(line.startswith("C = 1 0.000 0.000") for line in lines)
    assert any(line.startswith("all") and " of 2," in line for line in lines)


def test_a_cues_midi_file_measures_as_the_cue_does(cue, model, tmp_path, capsys):
    write_midi(cue, tmp_path / "cue.mid")
    (tmp_path / "broken.mid").write_text("no MIDI")
    _, broken, row, mean = printed(capsys, "evaluate", tmp_path)
    own = measure(cue_piece(cue, model.vocabulary))
    assert broken.startswith("Left out")
    assert [float(cell) for cell in row.split()[:4]] == pytest.approx(
        [own.in_key, own.repeat, own.groove, own.clash], abs=0.02
    )
    assert mean.endswith("mean of 1, with 1 left out")


def test_the_ablation_trains_ranks_and_plots(
    example, cue, song_folder, tmp_path, capsys, monkeypatch
):
    rows = ("1 baseline", "8 both controlled", "11 + plan")
    monkeypatch.setattr(ablation, "ROWS", {name: ablation.ROWS[name] for name in rows})
    kept = {name: variants.VARIANTS[name] for name in ("baseline", "cmt", "plan")}
    monkeypatch.setattr(ablation, "VARIANTS", kept)
    monkeypatch.setattr(ablation, "TAKES_PER_CLIP", 1)
    monkeypatch.setattr(ablation, "MAX_PIECE_SECONDS", 8.0)
    monkeypatch.setattr(validation, "SEQUENCES_PER_GENRE", 1)
    shutil.copy(example, tmp_path)
    corpus = ("--corpus", song_folder, "--labels", song_folder / "labels.csv")
    options = ("--tables", "ablation", "--tokens", 4096, "-o", tmp_path / "runs")
    lines = printed(capsys, "evaluate", tmp_path, *corpus, *options)
    assert [line.count("±") for line in lines if line.startswith(rows)] == [5] * 3
    assert (tmp_path / "runs" / "loss.png").stat().st_size > 10_000
    weak, rng = load_model(str(tmp_path / "runs" / "cmt-0")), np.random.default_rng(0)
    assert len(paper_piece(weak, cue.sheet, (), rng).bars) == len(cue.sheet.bars)


def test_the_nes_tables_show_a_classifier_that_learns(clip, game_folder, capsys, monkeypatch):
    monkeypatch.setattr(classifier, "EPOCHS", 60)
    monkeypatch.setattr(classifier, "WINDOWS_PER_STEP", 8)
    monkeypatch.setattr(classifier, "WINDOW_TOKENS", 32)
    corpus = ("--corpus", game_folder, "--labels", game_folder / "labels.csv")
    lines = printed(capsys, "nes", "evaluate", clip, *corpus, "--pieces", 3, "--genre", "puzzle")
    assert "human 4 100% 100%" in lines
    for start in ("conditioned 3", "unconditioned 3", "human, whole 12", "generated for puzzle"):
        assert any(line.startswith(start) for line in lines)
    assert any(re.fullmatch(r"always \w+ 4 50% 50%", line) for line in lines)
