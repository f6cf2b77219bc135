import signal
import subprocess
import sys
from dataclasses import replace
from hashlib import sha256

import cv2
import grpc
import pytest
from grpc import StatusCode
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from footage import edit, write_video
from processes import running_server, wait_until
from vbgm import InputError, pipeline
from vbgm.cli.main import main
from vbgm.client import Client, ServerError
from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import Brief
from vbgm.cue.files import cue_from_json, cue_to_json, read_cue
from vbgm.job import Job
from vbgm.media.file import HostEdit, HostFrames, MediaFile
from vbgm.models.sessions import SHIPPED
from vbgm.rpc.server.certificate import self_signed
from vbgm.v1 import cue_pb2, service_pb2, service_pb2_grpc
from vbgm.v1.service_pb2 import Frame, Request


def stub(server):
    return service_pb2_grpc.VbgmStub(grpc.insecure_channel(server.address))


def job(seconds=None, **fields):
    rhythm = None if seconds is None else cue_pb2.Rhythm(duration_seconds=seconds)
    return Request(job=service_pb2.Job(rhythm=rhythm, **fields))


def started(server, seconds, **options):
    call = stub(server).Score(iter([job(seconds)]), **options)
    next(response for response in call if response.progress.stage not in ("", "Waiting"))
    return call


def is_clean(server):
    return not list(server.temporary.glob("vbgm-*"))


def test_it_describes_itself_and_has_health_and_reflection(server, model):
    offered, chip = Client(server.address).describe().models
    assert (chip.name, list(chip.instruments)) == ("nes", ["no", "tr", "p2", "p1"])
    assert offered.hash == model.hash
    assert {"cinematic", "lofi", *model.vocabulary.genres} <= {*offered.genres}
    channel = grpc.insecure_channel(server.address)
    health = health_pb2_grpc.HealthStub(channel).Check(
        health_pb2.HealthCheckRequest(service="vbgm.v1.Vbgm")
    )
    assert health.status == health_pb2.HealthCheckResponse.SERVING
    assert "vbgm.v1.Vbgm" in ProtoReflectionDescriptorDatabase(channel).get_services()
    wait_until(lambda: "Describe OK" in server.log.read_text())


def test_served_and_local_results_are_the_same_bytes(server, clip, tmp_path):
    for folder, options in (("local", []), ("served", ["--server", server.address])):
        cue = str(tmp_path / folder / "clip.cue.json")
        main(
            [
                "score",
                str(clip),
                "-o",
                str(tmp_path / folder),
                "--seed",
                "0",
                "--control",
                "0",
                "--hit",
                "1=stop",
                *options,
            ]
        )
        main(["revise", cue, "--parts", "bass", "--seed", "3", *options])
        main(["export", cue, "--formats", "stems", *options])
        game = ["--duration", "4", "--loop", "--seed", "0", "--formats", "ogg,flac,layers"]
        assert main(["score", *game, "-o", str(tmp_path / folder), *options]) == 0
    local, served = (
        {path.name: sha256(path.read_bytes()).hexdigest() for path in (tmp_path / folder).iterdir()}
        for folder in ("local", "served")
    )
    assert len(local) > 10
    assert served == local


def test_a_hosts_frames_and_cuts_are_scored(server, tmp_path):
    frames = [
        (i / 12, cv2.imencode(".jpg", f)[1].tobytes())
        for i, f in enumerate(edit(5, [2, 3], fps=12))
    ]
    (take,) = Client(server.address).run(
        Job(Brief(), HostFrames(HostEdit(5, 30, (1.9667,)), frames)), tmp_path
    )
    assert read_cue(take.files[".cue.json"]).rhythm.hard_cut_seconds == [1.9667, 3]


def test_cues_and_files_larger_than_a_message_travel_whole(server, cue, tmp_path):
    large = replace(cue, rhythm=replace(cue.rhythm, motion=(0.1234,) * 700_000))
    (take,) = Client(server.address).run(Job(cue=large, formats=("wav",)), tmp_path)
    assert take.files[".wav"].stat().st_size == 44 + 25 * 48_000 * 4
    assert take.files[".cue.json"].stat().st_size > 4 << 20
    assert hash(read_cue(take.files[".cue.json"])) == hash(large)


TIMELINE = service_pb2.Timeline(duration_seconds=5, frame_rate=24)


@pytest.mark.parametrize(
    ("requests", "code", "cause"),
    [
        ([], "INVALID_ARGUMENT", "first request"),
        ([job()], "INVALID_ARGUMENT", "nothing to score"),
        ([job(), Request(video=b"junk" * 999)], "INVALID_ARGUMENT", "not a video"),
        ([job(float("nan"))], "INVALID_ARGUMENT", "must be a number"),
        ([job(1e9)], "OUT_OF_RANGE", "4 hours"),
        ([job(5, takes=999)], "INVALID_ARGUMENT", "takes"),
        ([job(5, brief=cue_pb2.Brief(tempo_bpm=1e9))], "INVALID_ARGUMENT", "tempo"),
        ([job(5, formats=["video"])], "INVALID_ARGUMENT", "needs the video"),
        (
            [
                job(timeline=TIMELINE),
                Request(frame=Frame(seconds=2)),
                Request(frame=Frame(seconds=1)),
            ],
            "INVALID_ARGUMENT",
            "out of order",
        ),
        (
            [job(timeline=TIMELINE), Request(frame=Frame(image=b"junk"))],
            "INVALID_ARGUMENT",
            "JPEG or PNG",
        ),
        ([job(), Request(frame=Frame())], "INVALID_ARGUMENT", "timeline"),
    ],
)
def test_a_bad_request_names_its_cause_and_leaves_nothing(server, requests, code, cause):
    with pytest.raises(grpc.RpcError) as failure:
        list(stub(server).Score(iter(requests)))
    assert failure.value.code().name == code
    assert cause in failure.value.details()
    wait_until(lambda: is_clean(server))


def test_no_request_makes_the_server_open_a_path(server, tmp_path):
    with pytest.raises(ServerError, match="unknown model"):
        list(
            Client(server.address).run(
                Job(Brief(model=str(SHIPPED / "band")), Analysis(3)), tmp_path
            )
        )
    secret = write_video(tmp_path / "secret.ts", edit(1))
    for playlist in (
        f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{secret}\n#EXT-X-ENDLIST\n",
        f"ffconcat version 1.0\nfile '{secret}'\n",
    ):
        (tmp_path / "list.m3u8").write_text(playlist)
        for engine in (Client(server.address), pipeline):
            with pytest.raises(InputError, match=r"list\.m3u8 is not a video"):
                engine.analyse(MediaFile.at(tmp_path / "list.m3u8"))


def test_layers_are_not_exported_with_a_model_folder_that_the_cue_names(server, tmp_path):
    loop = pipeline.score(Analysis(4), Brief(model=str(SHIPPED / "nes"), loop=True, seed=1))
    client = Client(server.address)
    for name in ("layers", "package", "cuesheet"):
        with pytest.raises(ServerError, match="unknown model"):
            list(client.run(Job(cue=loop, formats=(name,)), tmp_path))
    (take,) = client.run(Job(cue=loop, formats=("mid",)), tmp_path)
    assert ".mid" in take.files


def test_a_client_in_any_language_can_send_a_cue_file_as_the_theme(server, cue):
    request = job(6, theme=cue_to_json(cue))
    chunks = (response.file for response in stub(server).Score(iter([request])))
    scored = cue_from_json(b"".join(c.data for c in chunks if c.suffix == ".cue.json"), "")
    assert (scored.sheet.key, scored.brief.theme.genre) == (cue.sheet.key, cue.sheet.genre)


def test_a_revision_that_names_no_model_is_checked_against_the_cues(server):
    chiptune = pipeline.score(Analysis(4), Brief(model="nes", genre="action", seed=1))
    requests = [job(brief=cue_pb2.Brief(genre="puzzle")), Request(cue=cue_to_json(chiptune))]
    assert "puzzle" in list(stub(server).Revise(iter(requests)))[-1].summary.text


def test_a_full_server_says_busy_and_a_cancel_or_deadline_frees_it(tmp_path):
    with running_server(tmp_path, "--jobs", 1, "--queue", 0, "--max-upload", 1) as server:
        call = started(server, 3000)
        with pytest.raises(grpc.RpcError) as failure:
            list(stub(server).Score(iter([job(1)])))
        assert failure.value.code() == StatusCode.RESOURCE_EXHAUSTED
        call.cancel()
        wait_until(lambda: "Score CANCELLED" in server.log.read_text())
        with pytest.raises(grpc.RpcError, match="Deadline"):
            list(stub(server).Score(iter([job(3000)]), timeout=1))
        wait_until(lambda: server.log.read_text().count("Score CANCELLED") == 2)
        with pytest.raises(grpc.RpcError, match=r"OUT_OF_RANGE(.|\n)*1 MB"):
            list(stub(server).Score(iter([job(), Request(video=bytes(2_000_000))])))
        assert list(stub(server).Score(iter([job(1)])))[-1].HasField("summary")
        wait_until(lambda: is_clean(server))


def test_a_client_that_is_killed_leaves_no_work_or_file(server, tmp_path):
    command = [
        sys.executable,
        "-m",
        "vbgm",
        "score",
        "--duration",
        "3000",
        "--server",
        server.address,
    ]
    with subprocess.Popen(command, cwd=tmp_path) as process:
        wait_until(lambda: not is_clean(server))
        process.kill()
    wait_until(lambda: is_clean(server))
    assert "CANCELLED" in server.log.read_text()


def test_sigterm_lets_a_running_job_finish(tmp_path):
    with running_server(tmp_path) as server:
        call = started(server, 40)
        server.process.send_signal(signal.SIGTERM)
        assert list(call)[-1].HasField("summary")
        assert server.process.wait(60) == 0


def refusal(*arguments):
    result = subprocess.run(
        [sys.executable, "-m", "vbgm.cli.serve", *arguments],
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    return line


def test_a_port_in_use_is_an_error(server):
    assert "in use" in refusal("--port", server.address.rpartition(":")[2])


def test_it_refuses_to_face_a_network_without_a_token_and_tls():
    assert "token and TLS" in refusal("--host", "0.0.0.0", "--port", "0")


def test_with_tls_and_a_token_only_the_token_gets_in(tmp_path):
    key_file, cert_file = tmp_path / "key.pem", tmp_path / "cert.pem"
    for path, pem in zip((key_file, cert_file), self_signed("127.0.0.1"), strict=True):
        path.write_bytes(pem)
    with running_server(
        tmp_path, "--tls-cert", cert_file, "--tls-key", key_file, VBGM_TOKEN="sesame"
    ) as server:
        assert Client(server.address, token="sesame", ca=cert_file).describe().models
        with pytest.raises(ServerError) as failure:
            Client(server.address, token="barley", ca=cert_file).analyse(Analysis(1))
        assert failure.value.code == StatusCode.UNAUTHENTICATED
        assert "sesame" not in server.log.read_text()
