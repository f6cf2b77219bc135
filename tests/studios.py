"""A real ``vbgm studio``, and a client that asks it what the page does."""

import http.client
import json
import secrets
import subprocess
import sys
from contextlib import closing, contextmanager
from urllib.parse import quote, urlsplit

import numpy as np

from footage import edit, write_video
from processes import wait_until
from vbgm.studio.listening import CHUNK_SAMPLES

SECONDS, CUTS, TONE_HZ = 20, (4, 9, 14), 3000
BAND = {"genre": "rock", "mood": "happy", "instruments": "drums,bass,piano,lead", "seed": 1}


def write_film(path):
    """An edit whose own sound is a quiet tone."""
    tone = 0.05 * np.sin(2 * np.pi * TONE_HZ * np.arange(SECONDS * 48_000) / 48_000)
    return write_video(path, edit(SECONDS, CUTS), sound=tone)


@contextmanager
def running_studio(folder, *arguments):
    """It is killed at the end, as by a power cut."""
    command = [sys.executable, "-m", "vbgm", "studio", "--no-browser", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=folder, **pipes) as process:
        try:
            line = process.stdout.readline()
            assert line, process.stderr.read()
            yield Client(line.split()[-1], process)
        finally:
            process.kill()
        errors = process.stderr.read()
        assert "Traceback" not in errors, errors


class Client:
    def __init__(self, address, process=None):
        self.address, self.process, self.port = address, process, urlsplit(address).port
        self.cookie = ""
        self.first = self.request("GET", f"/?{urlsplit(address).query}")
        self.cookie = self.first.headers["Set-Cookie"].partition(";")[0]
        self.project = self.ask("GET", "state")["state"]["opening"] or ""

    def request(self, method, path, body=None, **headers):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=300)) as link:
            named = {name.replace("_", "-"): value for name, value in headers.items()}
            link.request(method, path, body, {"Cookie": self.cookie} | named)
            response = link.getresponse()
            response.body = response.read()
            return response

    def ask(self, method, path, content=None):
        body = None if content is None else json.dumps(content)
        return json.loads(self.request(method, f"/api/{path}", body).body)

    def drop(self, *paths):
        drop = secrets.token_hex(8)
        for path in paths:
            response = self.request(
                "PUT", f"/api/drops/{drop}/{quote(path.name)}", path.read_bytes()
            )
            assert response.status == 200, response.body
        return drop

    def create(self, *paths, **options):
        asked = {"title": "First", "picture": self.drop(*paths), "options": options}
        self.project = self.ask("POST", "projects", asked)["project"]
        return self.idle()

    @property
    def state(self):
        return self.ask("GET", f"state?project={self.project}")["state"]

    @property
    def current(self):
        return self.state["project"]["current"]

    def idle(self):
        wait_until(lambda: not self.state["tasks"], 300)
        return self.state

    def job(self, name, take=None, **asked):
        """The text of its notice, if it fails."""
        told = len(self.idle()["notices"]) and self.state["notices"][-1]
        path = f"projects/{self.project}/jobs/{name}"
        self.ask("POST", path, {"title": name, "take": take or self.current, **asked})
        notices = self.idle()["notices"]
        return notices[-1]["text"] if notices and notices[-1] != told else None

    def change(self, **options):
        return self.job("change", options=options)

    def mark(self, take, **marks):
        return self.ask("POST", f"projects/{self.project}/takes/{take}", marks)

    def take(self, number=None):
        return self.ask("GET", f"projects/{self.project}/takes/{number or self.current}")

    def lanes(self, take, index):
        path = f"/api/projects/{self.project}/takes/{take}/sound/{index}"
        return np.frombuffer(self.request("GET", path).body, "<f4").reshape(-1, 2, CHUNK_SAMPLES)

    def heard(self):
        """The current take's lanes, once its loudness is known."""
        take = self.take()
        self.lanes(take["number"], 0)
        wait_until(lambda: self.idle()["media"][str(take["number"])]["exact"])
        samples = round(take["seconds"] * 48_000)
        chunks = [self.lanes(take["number"], n) for n in range(-(-samples // CHUNK_SAMPLES))]
        return np.dstack(chunks)[..., :samples]
