import pytest

from vbgm.cli.main import main
from vbgm.exporting.audition.study import COLUMNS

FIRST = """
s1,yes,a.mp4,a,band,0.7,A,5,4,3,2,2,2,1
s1,yes,a.mp4,'=a.matched.wav,,,B,1,1,1,5,5,5,2
"""
SECOND = """
s2,no,b.mp4,b.matched.wav,,,A,2,2,2,4,4,4,2
s2,no,b.mp4,b,band,0.7,B,3,3,3,3,3,3,1
"""


def evaluate(folder, capsys, **sheets):
    for name, rows in sheets.items():
        (folder / f"{name}.csv").write_text(",".join(COLUMNS) + rows, "utf-8-sig")
    status, said = main(["evaluate", str(folder)]), capsys.readouterr()
    return status, [" ".join(line.split()) for line in (said.out + said.err).splitlines()]


def test_the_tables_are_the_means_and_a_sheet_saved_twice_counts_once(tmp_path, capsys):
    (tmp_path / "names.csv").write_text("name\nAda\n")
    _, lines = evaluate(tmp_path, capsys, first=FIRST, again=FIRST, second=SECOND)
    assert lines[:5] == [
        "Table 2. Listeners' sheets: 2, of which by musicians: 1",
        "band, C = 0.7 matched",
        "Melodiousness 3.50 1.50",
        "Compatibility 2.50 4.50",
        "Overall rank (lower is better) 1.00 2.00",
    ]
    assert {"Richness 4.00 1.50", "Structuredness 3.00 1.50"} <= set(lines)
    assert sum("left out" in line for line in lines) == 2


def test_a_sheet_that_excel_saved_again_gives_the_same_tables(tmp_path, capsys):
    clean = evaluate(tmp_path, capsys, first=FIRST, second=SECOND)
    text = (",".join(COLUMNS) + FIRST).replace(",", ";").replace("0.7", "0,7")
    (tmp_path / "first.csv").write_text(text.replace("a.mp4", "café.mp4"), "cp1252")
    assert evaluate(tmp_path, capsys) == clean


def test_other_rivals_are_not_averaged_in_and_takes_of_one_system_keep_their_names(
    tmp_path, capsys
):
    seeds = SECOND.replace("b.matched.wav,,", "b.take2,band,0.7")
    _, lines = evaluate(tmp_path, capsys, first=FIRST, seeds=seeds)
    assert lines.count("b b.take2") == lines.count("band, C = 0.7 matched") == 2


@pytest.mark.parametrize(
    ("rows", "cause"),
    [(FIRST.replace("A,5", "A,9"), "line 2: richness"), (FIRST.replace("5,2", "5,1"), "each once")],
)
def test_a_spoilt_sheet_is_named(rows, cause, tmp_path, capsys):
    status, (line,) = evaluate(tmp_path, capsys, spoilt=rows)
    assert (status, "spoilt.csv" in line, cause in line) == (1, True, True)
