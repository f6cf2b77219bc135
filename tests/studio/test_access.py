"""Who is let in, and what a request can reach."""

import json
import secrets
import socket
import subprocess
import sys
from urllib.parse import quote

import pytest

from studios import BAND, Client
from vbgm.studio.server import serving
from vbgm.studio.studio import open_studio
from vbgm.support.limits import MAX_UPLOAD_BYTES

PRIVATE = b"not for the page"


@pytest.fixture(scope="module")
def scored(studio, clip):
    studio.create(clip, **BAND)
    assert not studio.job("export", options={"formats": "mid"})
    return studio


def addresses(studio):
    project = f"/api/projects/{studio.project}"
    return [
        *("/", "/web/main.js", "/api/setup", "/api/state", f"{project}/takes/1"),
        f"{project}/takes/1/sound/0",
        f"/api/pictures/{studio.take(1) and studio.idle()['media']['1']['picture']}",
        f"{project}/exports/take%201/clip.mid",
    ]


def test_nothing_is_served_without_the_secret(scored):
    name = scored.cookie.partition("=")[0]
    for path in addresses(scored):
        assert scored.request("GET", path).status == 200
        for cookie in ("", f"{name}=", f"{name}=wrong"):
            assert scored.request("GET", path, Cookie=cookie).status == 403
        assert scored.request("GET", f"{path}?token=%C3%A9", Cookie="").status == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "films.example"},
        {"Host": "127.0.0.1:1"},
        {"Origin": "http://films.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec_Fetch_Site": "same-site"},
        {"Sec_Fetch_Site": "cross-site"},
    ],
)
def test_another_origin_or_host_name_is_refused_even_with_the_secret(scored, headers):
    takes = scored.state["project"]["takes"]
    for path in addresses(scored)[1:]:
        assert scored.request("GET", path, **headers).status == 403
    job = f"/api/projects/{scored.project}/jobs/change"
    assert scored.request("POST", job, '{"take": 1}', **headers).status == 403
    assert scored.idle()["project"]["takes"] == takes


def test_the_page_cannot_be_framed_or_load_anything_from_elsewhere(studio):
    policy = studio.first.headers["Content-Security-Policy"]
    assert "default-src 'self'" in policy
    assert "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy
    assert "HttpOnly" in studio.first.headers["Set-Cookie"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a second loopback address")
def test_it_listens_on_one_loopback_address_alone(studio):
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.2", studio.port))


def test_the_address_that_a_browser_is_started_with_works_once(tmp_path):
    with open_studio(tmp_path) as studio, serving(studio) as guard:
        address = guard.address(single_use=True)
        client = Client(address)
        assert client.request("GET", "/api/state").status == 200
        assert client.request("GET", "/" + address.rpartition("/")[2], Cookie="").status == 403


def test_no_address_leads_to_another_file(scored, folder):
    (folder / "private.txt").write_bytes(PRIVATE)
    exports = next(folder.glob("clip.studio/exports/*"))
    (exports / "link.wav").symlink_to(folder / "private.txt")
    project, whole = f"/api/projects/{scored.project}", quote(str(folder / "private.txt"), "")
    for path in (
        *(f"/web/{'../' * 9}{folder}/private.txt", f"/web/{whole}", "/web/../routes.py"),
        *(f"/api/pictures/{whole}", f"/api/projects/{whole}/takes/1"),
        f"{project}/exports/take%201/link.wav",
        f"{project}/exports/take%201/..%2F..%2F..%2Fprivate.txt",
        f"{project}/exports/../history.json",
    ):
        response = scored.request("GET", path)
        assert response.status in (400, 404), path
        assert PRIVATE not in response.body


@pytest.mark.parametrize(
    "name",
    ["tune", "like", "theme", "hits", "notes", "video", "model", "output", "soundfont", "server"],
)
def test_no_option_takes_a_path(scored, folder, name):
    cue = str(folder / "clip.studio" / "clip.cue.json")
    takes = scored.state["project"]["takes"]
    for value in (cue, [cue], {"drop": "../clip.studio"}, {"drop": cue}):
        assert (refusal := scored.change(**{name: value}))
        assert "fault" not in refusal
    assert scored.state["project"]["takes"] == takes


@pytest.mark.parametrize("name", ["../out.txt", "a/../../../out.txt", "/out.txt", "a//b", "NUL"])
def test_an_upload_stays_in_its_own_folder(studio, folder, name):
    response = studio.request("PUT", f"/api/drops/{secrets.token_hex(8)}/{quote(name, '')}", b"x")
    assert response.status == 400
    assert not list(folder.parent.glob("**/out.txt"))


def test_an_upload_past_the_limit_is_refused_before_it_is_read(studio):
    path = f"/api/drops/{secrets.token_hex(8)}/long.mov"
    response = studio.request("PUT", path, Content_Length=str(MAX_UPLOAD_BYTES + 1))
    assert response.status == 413
    assert "128,000 MB" in json.loads(response.body)["error"]
    assert studio.request("POST", "/api/projects", Content_Length="2000000").status == 413


@pytest.mark.parametrize(
    "asked",
    [
        *([], "take", {"take": "one"}, {"take": 99}, {"take": 1, "options": 3}),
        {"take": 1, "hit": {"now": {"seconds": "soon"}}},
        {"take": 1, "scene": {"now": []}, "options": {"tune": {}}},
        {"take": 1, "picture": 5},
    ],
)
def test_a_request_of_the_wrong_shape_is_refused_as_one(scored, asked):
    before = scored.idle()
    answer = scored.ask("POST", f"projects/{scored.project}/jobs/change", asked)
    refusal = answer.get("error") or scored.idle()["notices"][-1]["text"]
    assert not answer.get("made")
    assert "fault" not in refusal
    assert scored.state["project"]["takes"] == before["project"]["takes"]


def test_a_port_that_is_in_use_is_one_line(studio, tmp_path):
    command = [sys.executable, "-m", "vbgm", "studio", "--no-browser", "--port", str(studio.port)]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert str(studio.port) in done.stderr
    assert not list(tmp_path.iterdir())
