import unicodedata

import pytest

from vbgm.lab.corpus.corpus import load_corpus
from vbgm.lab.corpus.labels import Label, label_songs, read_labels
from vbgm.support.errors import InputError


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_labels_from_a_spreadsheet_read_like_clean_ones(tmp_path, encoding):
    text = "My songs;;\r\n\r\nPath;Genre;Artist\r\nBjörk\\a.mid; Pop ;Björk\r\n;;\r\nb.mid;N/A;\r\n"
    (tmp_path / "l.csv").write_bytes(text.encode(encoding))
    assert read_labels(tmp_path / "l.csv") == {
        "Björk/a.mid": Label("pop", "björk"),
        "b.mid": Label(),
    }


def test_a_path_matches_in_any_case_and_an_exact_one_wins(tmp_path):
    (tmp_path / "l.csv").write_text(
        "path,genre\nBJÖRK/A.MID,pop\nb.mid,rock\nB.mid,jazz\n", "utf-8"
    )
    names = [unicodedata.normalize("NFD", "Björk/a.mid"), "b.mid", "B.mid"]
    labels, _ = label_songs(tmp_path / "l.csv", tmp_path, names)
    assert [labels[name].genre for name in names] == ["pop", "rock", "jazz"]


def test_the_summary_counts_labels_that_match_nothing(song_folder, tmp_path):
    text = (song_folder / "labels.csv").read_text().upper() + "\ngone.mid,pop,a\nlost.mid,pop,b"
    (tmp_path / "l.csv").write_text(text)
    summary = load_corpus(song_folder, tmp_path / "l.csv").summary()
    assert "pop, rock" in summary
    assert "2 labels match no file" in summary


@pytest.mark.parametrize("rows", ["a.mid,pop\na.mid,rock", "b.mid,pop\nYes, sir.mid,pop"])
def test_a_row_that_could_be_misread_is_named(tmp_path, rows):
    (tmp_path / "l.csv").write_text(f"path,genre\n{rows}\n")
    with pytest.raises(InputError, match="line 3"):
        read_labels(tmp_path / "l.csv")
