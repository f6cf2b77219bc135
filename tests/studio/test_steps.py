"""The page keeps the user's steps in order, behind slow work and across tabs."""

from pathlib import Path

import pytest
from selenium.webdriver import Keys

from processes import wait_until
from studio.browser import FRAME, opened
from studios import running_studio
from vbgm.cue.files import read_cue


def test_quick_changes_add_up_and_a_second_tab_follows(page, studio, film):
    opened(page, studio, film)
    first = page.browser.current_window_handle
    page.press("t")
    page(
        "['drums', 'bass'].forEach((p) => document.querySelector(`[data-part=${p}] .mute`).click())"
    )
    page.until("session.take.levels.drums.mute && session.take.levels.bass.mute")
    page.browser.switch_to.new_window("tab")
    page.open(studio.address.partition("?")[0])
    page.until("session.take?.number == 5")
    page.made(page.click, "#new-take")
    page.browser.close()
    page.browser.switch_to.window(first)
    page.until("session.take.number == 6")


def held(page):
    """From now on the page's changes wait on their way, as for a slow job, until `release()`."""
    page("""void (window.fetch = ((real, gate) => async (path, init) => {
        if (path.includes('/jobs/change')) await gate;
        return real(path, init);
    })(fetch.bind(window), new Promise((open) => (window.release = open))))""")


def test_what_is_done_behind_a_slow_change_is_shown_and_then_done_in_order(page, studio, film):
    opened(page, studio, film, hit="5")
    page.press("t")
    page.until("document.querySelector('.hit')")
    held(page)
    page.drag("#hit-lane", 5, 7)
    page.drag("#hit-lane", 7, 11)
    page.click("[data-part=piano] .mute")
    page.chord(Keys.CONTROL, "z")
    page.click("[data-part=drums] .mute")
    page.click("#tasks [aria-label='Cancel: Mute drums']")
    page.type("[data-part=bass] [type=range]", Keys.LEFT * 2)
    page.click("#show-export")
    page.click("#export")
    assert page.text("#tasks").count("Waiting") == 5
    leaving = "new Event('beforeunload', { cancelable: true })"
    assert not page(f"dispatchEvent({leaving})")
    page("release()")
    wait_until(lambda: page.all("#exports a"))
    cue = read_cue(next(Path(page("session.project.exports[0].path")).glob("*.cue.json")))
    assert cue == page.cue()
    assert [hit.seconds for hit in cue.brief.hits] == pytest.approx([11], abs=2 * FRAME)
    assert [str(level) for level in cue.brief.levels] == ["bass -1 dB"]
    assert page.text("#export-title") == f"Export take {page('session.take.number')}"
    assert not page.text("#notices")
    assert page(f"dispatchEvent({leaving})")


def test_a_fader_stays_with_its_take_when_another_is_chosen_at_once(page, studio, film):
    opened(page, studio, film)
    page.press("t")
    page.type("[data-part=bass] [type=range]", Keys.LEFT, "2")
    page.until("session.project.takes[3]?.parent == 1")


def test_an_option_that_is_set_while_the_first_takes_are_made_is_applied(page, studio):
    page.open(f"{studio.address}#new")
    page.click("#options-fold summary")
    page.type("#option-duration", "300", Keys.ENTER)
    page("""import('/web/options.js').then(({ setOption }) => session.on(['state'], () => {
        if (session.state.tasks.length) window.asked ??= [!session.take, setOption('key', 'F#m')];
    }))""")
    page.click("#compose")
    wait_until(lambda: page("session.take?.given.key"))
    assert (page("asked[0]"), str(page.cue().sheet.key)) == (True, "F# minor")


def test_a_tab_that_outlives_its_studio_starts_afresh_with_the_next(page, film, tmp_path):
    with running_studio(tmp_path) as studio:
        opened(page, studio, film)("window.old = true")
    with running_studio(tmp_path, "--port", studio.port) as studio:
        page(f"void fetch('{studio.address}')")
        page.until("!window.old && document.body.classList.contains('has-take')")
