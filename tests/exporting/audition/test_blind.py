import csv
import shutil

import pytest
from selenium.webdriver import Keys

from browsers import PHONE
from processes import wait_until
from vbgm.cli.main import main


@pytest.fixture
def study(page, audition, video, tmp_path):
    """A page of three pieces, whose ratings are saved in the folder `ratings` beside it."""
    pieces = [shutil.copy(video.with_suffix(".wav"), tmp_path / f"{name}.wav") for name in "xyz"]
    assert audition(*pieces, "--video", video, "--blind", "-o", tmp_path / "study") == 0
    downloads = {"behavior": "allow", "downloadPath": str(tmp_path / "study/ratings")}
    page.browser.execute_cdp_cmd("Browser.setDownloadBehavior", downloads)
    return tmp_path / "study/audition.html"


def answer_all(page, rating):
    for piece in range(3):
        page.press(str(piece + 1))
        page(f"questions.querySelectorAll('[value=\"{rating}\"]').forEach((r) => r.click())")
        page(f"document.getElementsByName('rank{piece}')[{piece}].click()")


def saved_sheets(study, files):
    """Each sheet's rating of richness, once so many files have been saved."""
    wait_until(lambda: len(list(study.parent.glob("ratings/*.csv"))) == files, 30)
    texts = (path.read_text("utf-8-sig") for path in study.parent.glob("ratings/*.csv"))
    return {r["sheet"]: r["richness"] for text in texts for r in csv.DictReader(text.splitlines())}


def ticked(page):
    return len(page.all("[type=radio]:checked"))


def test_a_blind_study_names_nothing_and_its_ratings_become_the_tables(
    page, audition, cues, video, tmp_path, capsys
):
    rival = shutil.copy(video.with_suffix(".wav"), tmp_path / "clip.matched.wav")
    audition(*cues, rival, "--blind", "-o", tmp_path / "study")
    names = {rival.name, *(cue.name.removesuffix(".cue.json") for cue in cues)}
    handed_out = shutil.move(tmp_path / "study", tmp_path / "elsewhere") / "audition.html"
    shutil.rmtree(video.parent)
    shown = handed_out.read_text() + str(list(handed_out.parent.rglob("*")))
    assert not [word for word in ("onerror", "matched", "take2", "seed") if word in shown]

    orders = set()
    while len(orders) < 2:
        page.open(handed_out, width=360)
        orders.add(tuple(page("[...document.querySelectorAll('audio')].map((each) => each.src)")))
    assert page.fits_its_width()
    page.open(handed_out)
    downloads = {"behavior": "allow", "downloadPath": str(tmp_path / "ratings")}
    page.browser.execute_cdp_cmd("Browser.setDownloadBehavior", downloads)
    page.press(Keys.SPACE)
    page.until("picture.currentTime > 0.3")
    page.press(Keys.SPACE)
    page.all("#save")[0].click()
    assert "Still to rate: A, B, C, D" in page.text("#status")
    heard = []
    for piece in range(4):
        page.press(str(piece + 1))
        heard.append(page.heard()[0])
        page(f"questions.querySelectorAll('[value=\"{piece + 2}\"]').forEach((r) => r.click())")
        page.all(f"[name=rank{piece}]")[3 - piece].click()
    # The first two swap places, from the keyboard.
    page.all("[name=rank0]")[3].send_keys(Keys.LEFT)
    page.browser.refresh()
    page.all("#save")[0].send_keys(Keys.ENTER)
    wait_until(lambda: list(tmp_path.glob("ratings/*.csv")), 30)

    (saved,) = tmp_path.glob("ratings/*.csv")
    rows = list(csv.DictReader(saved.read_text("utf-8-sig").splitlines()))
    assert {row["take"].removeprefix("'") for row in rows} == names
    assert not [cell for row in rows for cell in row.values() if cell.startswith("=")]
    assert [row["richness"] + row["rank"] for row in rows] == ["23", "34", "42", "51"]
    # The rival is the first cue's own audio, so those two rows were heard as the same bytes.
    twins = [n for n, row in enumerate(rows) if row["control"] in ("", "0")]
    media = [handed_out.parent / "audition.media" / heard[n].rpartition("/")[2] for n in twins]
    assert media[0].read_bytes() == media[1].read_bytes()
    capsys.readouterr()
    assert main(["evaluate", str(saved.parent)]) == 0
    _, titles, melodiousness, *_ = capsys.readouterr().out.splitlines()
    assert titles.strip().split("   ") == ["band, C = 0", "band, C = 0.7", "band, C = 1", "matched"]
    assert melodiousness.endswith(next(r["richness"] for r in rows if not r["model"]) + ".00")


def test_ratings_outlive_the_tab(page, study):
    first = page.browser.current_window_handle
    page.browser.switch_to.new_window("tab")
    page.open(study)
    answer_all(page, 4)
    order = page("player.sounds.map((each) => each.src)")
    page.browser.close()
    page.browser.switch_to.window(first)
    page.open(study)
    assert page("player.sounds.map((each) => each.src)") == order
    assert page.in_view("#afresh")
    page.click("#save")
    assert list(saved_sheets(study, 1).values()) == ["4"]


def test_each_listener_at_one_browser_gets_a_new_sheet_and_all_are_counted(page, study, capsys):
    page.open(study)
    for listener, leave in enumerate(("location.reload()", "byId('next-listener').click()"), 1):
        answer_all(page, listener)
        page.click("#save")
        saved_sheets(study, listener)
        # So the next listener cannot change this sheet by mistake.
        assert not page.all("#form")[0].is_displayed()
        page(leave)
        page.until("document.readyState == 'complete' && !form.hidden")
        assert ticked(page) == 0
    assert sorted(saved_sheets(study, 2).values()) == ["1", "2"]
    capsys.readouterr()
    assert main(["evaluate", str(study.with_name("ratings"))]) == 0
    assert "1.50" in capsys.readouterr().out


def test_a_sheet_that_was_given_up_is_left_out_and_lost_files_can_be_saved_again(page, study):
    page.open(study)
    answer_all(page, 1)
    page.click("#save")
    saved_sheets(study, 1)
    page.open(study)
    answer_all(page, 2)
    page.open(study)
    page.click("#afresh")
    page.browser.switch_to.alert.accept()
    page.until("document.readyState == 'complete' && resumed.hidden")
    assert ticked(page) == 0
    answer_all(page, 3)
    page.click("#save")
    saved_sheets(study, 2)
    shutil.rmtree(study.with_name("ratings"))
    page.click("#save-all")
    assert sorted(saved_sheets(study, 1).values()) == ["1", "3"]


def test_on_a_phone_the_letter_stays_in_view_with_a_way_on_and_to_what_is_missing(page, study):
    page.open(study, PHONE)
    for piece, letter in enumerate("ABC"):
        for question in range(6):
            if (letter, question) != ("B", 4):
                page.click("#questions [value='3']", question)
            assert page.in_view("#pieces .main")
        assert page.text("#pieces .main") == letter
        page.click("#next")
        assert page.in_view("#questions .choices" if piece < 2 else "#ranks .choices")
    page.click("#save")
    assert page.text("#pieces .main") == "B"
    assert page.in_view("#questions .choices", 4)
    page.click("#questions [value='3']", 4)
    page.click("#missing")
    assert page.in_view("#ranks .choices")
    assert page.text("#status") == "Still to rank: A, B, C. "
    assert page.fits_its_width()
