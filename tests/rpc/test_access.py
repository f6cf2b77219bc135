import os
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace
from importlib.metadata import version

import grpc
import pytest
from grpc import StatusCode

from processes import running_server, wait_until
from vbgm import InputError
from vbgm.cli.main import main
from vbgm.client import Client, ServerError, connect
from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import Brief
from vbgm.exporting.destination import Destination, deliver
from vbgm.job import Job
from vbgm.rpc.access import local
from vbgm.rpc.access.keys import ServerKey
from vbgm.rpc.access.named import key_for
from vbgm.rpc.server.certificate import self_signed
from vbgm.v1 import service_pb2, service_pb2_grpc
from vbgm.v1.service_pb2 import FileChunk, Response, Summary

JOB = Job(Brief(), Analysis(2), formats=("mid",))


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in ("HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    for name in ("VBGM_PORT", "VBGM_TOKEN", "VBGM_CA"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "home"


@pytest.fixture
def spawned(monkeypatch):
    """The servers that `connect` starts."""
    processes, start = [], local.start_server
    monkeypatch.setattr(local, "start_server", lambda: processes.append(start()) or processes[-1])
    yield processes
    for process in processes:
        process.kill()
        process.wait()


class Stranger(service_pb2_grpc.VbgmServicer):
    """Notes every call that reaches it, and answers as it is told."""

    def __init__(self, its_version=None, suffixes=()):
        self.version, self.suffixes, self.calls = its_version or version("vbgm"), suffixes, []

    def Describe(self, request, context):  # noqa: N802
        self.calls.append(("Describe", dict(context.invocation_metadata()).get("authorization")))
        return service_pb2.Description(version=self.version)

    def Score(self, requests, context):  # noqa: N802
        self.calls.append(("Score", None))
        yield from (Response(file=FileChunk(suffix=each, data=b"x")) for each in self.suffixes)
        yield Response(summary=Summary())

    @contextmanager
    def listening(self, address="127.0.0.1:0", pair=None):
        server = grpc.server(ThreadPoolExecutor(2))
        service_pb2_grpc.add_VbgmServicer_to_server(self, server)
        port = (
            server.add_secure_port(address, grpc.ssl_server_credentials([pair]))
            if pair
            else server.add_insecure_port(address)
        )
        server.start()
        try:
            yield f"127.0.0.1:{port}"
        finally:
            server.stop(0).wait()


def is_private(path):
    return not stat.S_IMODE(path.stat().st_mode) & 0o077


def test_hosts_that_start_together_share_one_server_that_only_this_user_can_use(
    spawned, home, tmp_path, monkeypatch
):
    stranger = Stranger()
    with stranger.listening() as address, ThreadPoolExecutor(3) as pool:
        monkeypatch.setenv("VBGM_PORT", address.rpartition(":")[2])
        monkeypatch.setenv("VBGM_TOKEN", "for another server")
        clients = list(pool.map(lambda _: connect(), range(3)))
    assert (len(spawned), stranger.calls) == (1, [])
    (take,) = clients[0].run(JOB, tmp_path)
    assert take.files[".mid"].read_bytes().startswith(b"MThd")

    (key,), (key_file,) = local.running_servers(local.installation()), home.rglob("*.json")
    assert {client.address for client in clients} == {key.address}
    assert all(map(is_private, (key_file, key_file.parent, key_file.parent.parent)))
    assert key.token not in local.log_file().read_text()
    for token in (None, "for another server"):
        with pytest.raises(ServerError) as failure:
            Client(replace(key, token=token)).describe()
        assert failure.value.code == StatusCode.UNAUTHENTICATED


def test_whoever_takes_a_killed_servers_port_is_sent_nothing(spawned, home, tmp_path):
    first, stranger = connect(), Stranger()
    spawned[0].kill()
    spawned[0].wait()
    with stranger.listening(first.address, self_signed("127.0.0.1")):
        for _ in range(3):
            with pytest.raises(ServerError, match="no answer"):
                list(first.run(JOB, tmp_path))
        assert connect().address != first.address
    assert stranger.calls == []
    assert len(list(home.rglob("*.json"))) == 1


def test_after_an_upgrade_the_old_server_is_passed_over_and_the_new_one_leaves_when_idle(
    spawned, home, monkeypatch
):
    monkeypatch.setattr(local, "IDLE_SECONDS", 4)
    old, pair = Stranger("0.1.0"), self_signed("127.0.0.1")
    with (
        old.listening(pair=pair) as address,
        local.published(ServerKey(address, "old", pair[1].decode()), "older", None),
        closing(connect()) as client,
    ):
        assert (old.calls, client.address != address) == ([], True)
    assert spawned[0].wait(120) == 0
    assert not list(home.rglob("*.json"))


def test_a_server_that_cannot_start_is_reported_with_its_log(monkeypatch):
    monkeypatch.setenv("VBGM_SOUNDFONT", "missing.sf2")
    with pytest.raises(ServerError, match=r"server\.log says why"):
        connect()
    assert "missing.sf2" in local.log_file().read_text()


def test_hosts_use_a_server_started_by_hand_and_its_successor_clears_its_upload(
    spawned, tmp_path, monkeypatch
):
    with running_server(tmp_path, VBGM_TOKEN="sesame") as server:
        monkeypatch.setenv("VBGM_PORT", server.address.rpartition(":")[2])
        assert connect().describe().models
        assert not spawned
        command = [sys.executable, "-m", "vbgm", "score", "--duration", "600"]
        with subprocess.Popen(
            [*command, "--server", server.address],
            cwd=tmp_path,
            env=os.environ | {"VBGM_TOKEN": "sesame"},
        ):
            wait_until(lambda: any(p.stat().st_size for p in server.temporary.glob("*/.lock")))
            server.process.kill()
    (upload,) = server.temporary.glob("vbgm-*")
    assert is_private(upload)
    with running_server(tmp_path):
        assert not upload.exists()


def test_a_server_of_another_version_is_sent_no_job(tmp_path):
    old = Stranger("0.1.0")
    with old.listening() as address, pytest.raises(ServerError, match=r"0\.1\.0.*same version"):
        list(connect(address).run(JOB, tmp_path))
    assert old.calls == [("Describe", None)]


@pytest.mark.parametrize(
    "suffix", ["/../x.mid", ".mp4", ".blend", ".take2.mid", ".wav", ".mid\n", ".mid:x", ".MID", ""]
)
def test_no_reply_can_name_a_file_outside_the_take(suffix, tmp_path):
    destination = Destination(tmp_path / "out", "clip", force=True)
    with (
        Stranger(suffixes=(".cue.json", suffix)).listening() as address,
        pytest.raises(ServerError, match="not asked for"),
    ):
        list(deliver(connect(address), JOB, destination, print))
    assert not list(destination.folder.iterdir())


def install(address, folder, **environment):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in environment.items():
            patch.setenv(name, str(value))
        return main(["install", "reaper", "--to", str(folder), "--server", address])


def test_a_saved_token_goes_only_to_the_server_that_it_was_saved_for(home, tmp_path, capsys):
    pair, other_pair = self_signed("127.0.0.1"), self_signed("127.0.0.1")
    ca, other_ca = tmp_path / "cert.pem", tmp_path / "other.pem"
    ca.write_bytes(pair[1])
    other_ca.write_bytes(other_pair[1])
    studio, neighbour, impostor = Stranger(), Stranger(), Stranger()
    with studio.listening(pair=pair) as address, neighbour.listening(pair=pair) as next_door:
        assert install(address, tmp_path / "scripts", VBGM_TOKEN="sesame ", VBGM_CA=ca) == 0
        assert install(address, tmp_path / "scripts") == 0
        Client(next_door, ca=ca).describe()
        ca.unlink()
        connect(address).describe()
    with impostor.listening(address, other_pair), pytest.raises(ServerError, match="certificate"):
        Client(address, ca=other_ca).describe()
    assert studio.calls == [("Describe", "Bearer sesame")]
    assert (neighbour.calls, impostor.calls) == ([("Describe", None)], [])
    (saved,) = [p for p in tmp_path.rglob("*") if p.is_file() and b"sesame" in p.read_bytes()]
    assert is_private(saved)
    said = capsys.readouterr().out
    assert str(saved) in said
    assert "sesame" not in said


def test_a_token_that_would_travel_in_the_clear_is_not_saved(tmp_path, capsys):
    assert install("127.0.0.1:7", tmp_path, VBGM_TOKEN="sesame") == 0
    assert "not saved" in capsys.readouterr().out
    assert key_for("127.0.0.1:7").token is None


def test_a_file_that_is_no_certificate_is_named(tmp_path):
    (tmp_path / "key.pem").write_bytes(self_signed("127.0.0.1")[0])
    with pytest.raises(InputError, match=r"key\.pem holds no PEM certificate"):
        key_for("127.0.0.1:7", ca=tmp_path / "key.pem")
