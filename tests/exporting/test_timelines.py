"""A timeline comes back whole, with its music on the frame."""

import json
import shutil
import subprocess
from dataclasses import replace
from urllib.parse import unquote, urlparse
from xml.etree import ElementTree

import numpy as np
import opentimelineio as otio
import pytest
import soundfile

import vbgm
from editor_exports import EDITORS, exported
from footage import write_video
from timelines import (
    FILES,
    FILM,
    FRAMES,
    HIT,
    HOUR,
    NAME,
    NOTE,
    NTSC,
    PAL,
    SHOWN,
    clip,
    melt,
    numbered,
    opened,
    shown,
    simple_otio,
    span,
)
from vbgm import InputError
from vbgm.cli.main import main
from vbgm.cue.analysis import Speech
from vbgm.cue.files import read_cue
from vbgm.inputs.timelines.files import read_timeline
from vbgm.media.timelines.sound import mixed_sound

FORMATS = ("otio", "xml", "fcpxml", "mlt")
FORMAT_OF = {suffix: "mlt" if suffix == ".kdenlive" else suffix[1:] for suffix in EDITORS}


@pytest.fixture(scope="module")
def cues(media, tmp_path_factory, small_model):
    """For each rate, music of two parts that has to make room for speech from 3 s to 4.5 s."""
    folder, made = tmp_path_factory.mktemp("cues"), {}
    for rate in (FILM, PAL, NTSC):
        path = exported(media, folder, ".otio", rate)
        cue = vbgm.score(
            path, model=small_model, genre="pop", instruments=["bass", "piano"], hit=2, seed=1
        )
        made[rate] = replace(cue, rhythm=replace(cue.rhythm, speech=(Speech(3, 4.5, -20),)))
    return made


def scored(cues, path, formats, rate=PAL, **options):
    return vbgm.export(
        cues[rate], video=path, formats=formats, output=path.parent / "out", **options
    )


def time_reference(path):
    if not shutil.which("ffprobe"):
        pytest.skip("needs ffprobe")
    command = ["ffprobe", "-v", "error", "-show_format", "-show_streams", "-of", "json", path]
    facts = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    assert facts["streams"][0]["codec_name"] == "pcm_s24le"
    return int(facts["format"]["tags"]["time_reference"])


def layout(timeline, rate):
    """Each track's clips: name, place and length in frames, and the frame of its file."""
    tracks = []
    for track in timeline.tracks:
        items = [each for each in track if not isinstance(each, otio.schema.Gap)]
        times = [(each, each.range_in_parent(), each.trimmed_range()) for each in items]
        tracks.append(
            [
                (
                    e.name,
                    *(
                        round(t.to_seconds() * rate)
                        for t in (at.start_time, at.duration, own.start_time)
                    ),
                )
                for e, at, own in times
            ]
        )
    return tracks


@pytest.mark.parametrize("rate", [FILM, PAL, NTSC], ids=["23.976", "25", "29.97 drop-frame"])
@pytest.mark.parametrize(("suffix", "adapter"), [(".otio", "otio_json"), (".xml", "fcp_xml")])
def test_opentimelineio_reads_the_same_edit_with_the_stems_on_the_frame(
    cues, media, tmp_path, suffix, adapter, rate
):
    path = exported(media, tmp_path, suffix, rate)
    files = scored(cues, path, [suffix[1:]], rate)
    old, new = (
        otio.adapters.read_from_file(str(each), adapter)
        for each in (path, files[f".scored{suffix}"])
    )
    assert layout(new, rate)[:-2] == layout(old, rate)
    assert new.global_start_time == old.global_start_time
    assert new.name.startswith(NAME)
    assert new.name != NAME
    for track, part in zip([*new.tracks][-2:], ("bass", "piano"), strict=True):
        stem = files[f".vbgm-{part}.wav"]
        assert (track.name, track.kind) == (f"vbgm {part.title()}", "Audio")
        assert unquote(urlparse(track[0].media_reference.target_url).path) == str(stem)
        assert track[0].available_range().contains(track[0].source_range.start_time)
        assert abs(time_reference(stem) - HOUR[rate] / rate * 48_000) < 1
        assert 0 <= soundfile.info(stem).frames - FRAMES / rate * 48_000 < 1
    assert [each[0][1:] for each in layout(new, rate)[-2:]] == [(0, FRAMES, HOUR[rate])] * 2
    markers = {m.name: round(m.marked_range.start_time.value) for m in new.tracks.markers}
    assert (markers[NOTE], markers[HIT], markers["Bar 1 (vbgm)"]) == (30, 75, 0)
    assert [at for name, at in markers.items() if "Hit: accent" in name] == [round(2 * rate)]
    assert [at for name, at in markers.items() if "Scene: sad" in name and "vbgm" in name] == [136]
    assert len({*markers.values()}) == len(markers)


@pytest.mark.parametrize("rate", [FILM, PAL, NTSC], ids=["23.976", "25", "29.97"])
@pytest.mark.parametrize("suffix", [".mlt", ".kdenlive", ".otio"])
def test_melt_plays_the_same_sound_as_the_wav_ducking_included(cues, media, tmp_path, suffix, rate):
    quiet = shutil.copytree(media, tmp_path / "media")
    soundfile.write(quiet / "voice.wav", np.zeros(4 * 48_000), 48_000)
    files = scored(cues, exported(quiet, tmp_path, suffix, rate), ["wav", "mlt"], rate)
    melt(files[".scored.mlt"], f"avformat:{tmp_path / 'melt.wav'}", "ar=48000", "vn=1")
    played, ours = (soundfile.read(each)[0] for each in (tmp_path / "melt.wav", files[".wav"]))
    stems = sum(
        soundfile.read(files[f".vbgm-{part}.wav"])[0][: len(ours)] for part in ("bass", "piano")
    )

    def below_db(sound):
        return 10 * np.log10(np.sum(ours**2) / np.sum((sound - ours[: len(sound)]) ** 2))

    assert abs(len(played) - len(ours)) <= 1
    assert below_db(played[: len(ours)]) > 55
    assert below_db(played[1 : len(ours)]) < 45
    # The stems themselves are not ducked.
    speech = slice(3 * 48_000, 4 * 48_000)
    assert np.std(stems[speech]) > 2 * np.std(ours[speech])


@pytest.mark.parametrize("suffix", [".otio", ".xml", ".fcpxml"])
def test_the_keyframes_turn_the_stems_into_the_wav(cues, media, tmp_path, suffix):
    files = scored(cues, exported(media, tmp_path, suffix), ["wav", suffix[1:]])
    # Under other names, the stems are the editor's own sound.
    text = files[f".scored{suffix}"].read_text(encoding="utf-8")
    files[f".scored{suffix}"].write_text(
        text.replace(".vbgm-", ".own-").replace("music.B", "b").replace("music.P", "p"),
        encoding="utf-8",
    )
    for part in ("bass", "piano"):
        files[f".vbgm-{part}.wav"].rename(tmp_path / "out" / f"music.own-{part}.wav")
    timeline = opened(files[f".scored{suffix}"])
    music = replace(timeline, sounds=[each for each in timeline.sounds if "own-" in each.media[0]])
    played, ours = (
        np.hstack([*mixed_sound(music, 48_000, 48_000)]).T,
        soundfile.read(files[".wav"])[0],
    )
    for steady in (slice(0, 2 * 48_000), slice(3 * 48_000, 4 * 48_000), slice(7 * 48_000, None)):
        assert np.abs(played[steady] - ours[steady]).max() < 0.001


def parts_of(path):
    """Everything in a file, each with what it is inside."""
    if path.suffix == ".otio":

        def leaves(value, place):
            if isinstance(value, dict | list):
                for key, each in value.items() if isinstance(value, dict) else enumerate(value):
                    yield from leaves(each, (*place, key))
            else:
                yield place, value

        return {*leaves(json.loads(path.read_bytes()), ())}
    parser = ElementTree.XMLParser(target=ElementTree.TreeBuilder(insert_comments=True))
    return {
        (
            parent.tag,
            each.get("name", each.tag),
            (each.text or "").strip(),
            *sorted(each.attrib.items()),
        )
        for parent in ElementTree.parse(path, parser).iter()
        for each in parent
    }


@pytest.mark.parametrize("suffix", EDITORS)
def test_everything_is_kept_and_earlier_music_is_replaced(cues, media, tmp_path, suffix):
    path = exported(media, tmp_path, suffix)
    original = path.read_bytes()
    first = scored(cues, path, [FORMAT_OF[suffix]])[f".scored{suffix}"]
    lost = {
        part[1] if suffix != ".otio" else part[0][-1] for part in parts_of(path) - parts_of(first)
    }
    renumbered = {"b_track", *(f"kdenlive:sequenceproperties.{n}" for n in ("guides", "groups"))}
    assert lost <= {"name", "uuid", NAME, *renumbered}
    assert shown(first) == SHOWN
    second = vbgm.export(
        cues[PAL], video=first, formats=[FORMAT_OF[suffix]], output=tmp_path / "again"
    )
    text = second[f".scored{suffix}"].read_text(encoding="utf-8")
    assert str(tmp_path / "out") not in text
    assert len(text.splitlines()) == len(first.read_text(encoding="utf-8").splitlines())
    assert text.count("vbgm take") <= 1
    assert read_timeline(second[f".scored{suffix}"]).markers == read_timeline(path).markers
    assert path.read_bytes() == original


def test_kdenlives_groups_and_transitions_follow_their_tracks(cues, media, tmp_path):
    root = ElementTree.parse(
        scored(cues, exported(media, tmp_path, ".kdenlive"), ["mlt"])[".scored.kdenlive"]
    )
    (groups,) = json.loads(root.findtext(".//*[@name='kdenlive:sequenceproperties.groups']"))
    assert [leaf["data"] for leaf in groups["children"]] == ["3:100", "4:60"]
    joins = [[p.text for p in each[1:3]] for each in root.iter("transition")]
    assert sorted(joins) == [[str(n), "mix" if n < 5 else "composite"] for n in range(1, 7)]


def test_final_cuts_stems_are_connected_below_in_the_order_that_it_needs(cues, media, tmp_path):
    files = scored(cues, exported(media, tmp_path, ".fcpxml", NTSC), ["fcpxml"], NTSC)
    root = ElementTree.parse(files[".scored.fcpxml"])
    first = root.find("library//spine/asset-clip")
    assert [each.tag for each in first] == [*["asset-clip"] * 4, "marker", "filter-video"]
    for stem, lane in zip(first[2:4], ("-2", "-3"), strict=True):
        asset = root.find(f"resources/asset[@id='{stem.get('ref')}']")
        assert (stem.get("lane"), stem.get("offset")) == (lane, f"{50_010 / NTSC}s")
        assert (stem.get("start"), stem.get("duration")) == (
            asset.get("start"),
            asset.get("duration"),
        )
        assert (asset.get("start"), asset.get("duration")) == (
            f"{HOUR[NTSC] / NTSC}s",
            f"{FRAMES / NTSC}s",
        )
        assert stem.get("audioRole").startswith("music.")
    assert "<text-style>A</text-style> <text-style>B" in files[".scored.fcpxml"].read_text(
        encoding="utf-8"
    )


def test_what_the_editor_put_on_a_stems_track_stays(cues, media, tmp_path):
    first = scored(cues, exported(media, tmp_path, ".otio"), ["otio"])[".scored.otio"]
    edit = otio.adapters.read_from_file(str(first))
    stem = edit.tracks[-1][0]
    stem.source_range = otio.opentime.TimeRange(
        stem.source_range.start_time, otio.opentime.RationalTime(200, 25)
    )
    stem.markers.append(
        otio.schema.Marker(
            "louder", otio.opentime.TimeRange(otio.opentime.RationalTime(90_010, 25))
        )
    )
    edit.tracks[-1].append(clip(media / "voice.wav", 0, 20))
    otio.adapters.write_to_file(edit, str(tmp_path / "edited.otio"))
    new = otio.adapters.read_from_file(
        str(scored(cues, tmp_path / "edited.otio", ["otio"])[".scored.otio"])
    )
    kept, bass, piano = layout(new, 25)[4:]
    assert kept == [("voice.wav", 200, 20, 0)]
    assert (bass[0][0], piano[0][0]) == ("music.take2.vbgm-bass.wav", "music.take2.vbgm-piano.wav")
    assert [m.marked_range.start_time.value for m in new.tracks.markers if m.name == "louder"] == [
        10
    ]


@pytest.mark.parametrize("suffix", [".otio", ".kdenlive"])
def test_a_timeline_can_be_written_in_each_other_format(cues, media, tmp_path, suffix):
    path = exported(media, tmp_path, suffix)
    files = scored(cues, path, FORMATS)
    for name in FORMATS:
        assert shown(files[f".scored.{name}"]) == SHOWN, name
        timeline = read_timeline(files[f".scored.{name}"])
        assert timeline.markers == read_timeline(path).markers
        (voice,) = opened(files[f".scored.{name}"]).sounds
        assert (voice.start_seconds, voice.source_seconds(4)) == pytest.approx((4, 1))


def test_a_video_gives_a_timeline_of_itself_at_its_timecode(tmp_path, small_model):
    frames = [numbered("a", number) for number in range(60)]
    video = write_video(
        tmp_path / "A&B <é>.mov",
        frames,
        fps=NTSC,
        sound=np.zeros(96_000),
        prepare=lambda stream: stream.metadata.update(timecode="10:00:00;02"),
    )
    vbgm.score(
        video, model=small_model, instruments=["piano"], formats=FORMATS, output=tmp_path, seed=1
    )
    for name in FORMATS:
        timeline = opened(path := tmp_path / f"A&B <é>.scored.{name}")
        assert shown(path) == [("a", number) for number in range(60)]
        assert (timeline.frame_rate, len(timeline.sounds)) == (NTSC, 1)
        assert timeline.start_frame == (0 if name == "mlt" else 1_078_922)
    assert abs(time_reference(tmp_path / "A&B <é>.vbgm-piano.wav") - 1_078_922 / NTSC * 48_000) < 1
    with pytest.raises(InputError, match="--video"):
        vbgm.export(tmp_path / "A&B <é>.cue.json", formats=["otio"])


def test_relative_paths_hold_in_another_folder(cues, media, tmp_path):
    shutil.copytree(media, tmp_path / "footage")
    for suffix in (".otio", ".mlt"):
        path = exported(tmp_path / "footage", tmp_path, suffix)
        path.write_text(
            path.read_text(encoding="utf-8").replace(f"{tmp_path}/", ""), encoding="utf-8"
        )
        assert shown(scored(cues, path, [suffix[1:]])[f".scored{suffix}"]) == SHOWN


def test_force_spares_the_timeline_and_its_media(media, tmp_path, small_model):
    voice = shutil.copy(media / "voice.wav", tmp_path / "edit.wav")
    path = simple_otio(
        tmp_path / "edit.otio",
        [clip(media / FILES["a"], 0, 50)],
        sounds=[[clip(voice, 0, 50, enabled=False)]],
    )
    vbgm.score(path, model=small_model, output=tmp_path, force=True)
    assert voice.read_bytes() == (media / "voice.wav").read_bytes()
    before = (tmp_path / "edit.take2.scored.otio").read_bytes()
    vbgm.revise(
        tmp_path / "edit.take2.cue.json",
        video=tmp_path / "edit.take2.scored.otio",
        output=tmp_path,
        force=True,
    )
    assert (tmp_path / "edit.take2.scored.otio").read_bytes() == before


def test_24_bits_hold_the_same_sound_more_finely(cues, tmp_path):
    formats = ["wav", "stems", "flac"]
    plain = vbgm.export(cues[PAL], formats=formats, output=tmp_path)
    deep = vbgm.export(cues[PAL], formats=formats, output=tmp_path, bit_depth=24)
    for suffix in (".wav", ".stem-bass.wav", ".flac"):
        assert [soundfile.info(each[suffix]).subtype for each in (plain, deep)] == [
            "PCM_16",
            "PCM_24",
        ]
        apart = np.abs(soundfile.read(plain[suffix])[0] - soundfile.read(deep[suffix])[0])
        assert 0 < apart.max() * 2**15 <= 0.51
    assert time_reference(deep[".wav"]) == 3600 * 48_000
    with pytest.raises(InputError, match="16 or 24"):
        vbgm.export(cues[PAL], bit_depth=32)


def test_a_server_scores_a_timeline_and_its_render(media, tmp_path, server):
    path = exported(media, tmp_path, ".fcpxml")
    render = write_video(tmp_path / "render.mp4", [numbered("a", n) for n in range(FRAMES)], fps=25)
    here = vbgm.score(path, instruments=["piano"], seed=1)
    for name, more in (("edit", []), ("edit.take2", ["--video", str(render)])):
        options = [
            "--server",
            server.address,
            "--instruments",
            "piano",
            "--bit-depth",
            "24",
            "--formats",
            "wav,fcpxml",
        ]
        assert main(["score", str(path), "-o", str(tmp_path), *options, *more]) == 0
        there = read_cue(tmp_path / f"{name}.cue.json")
        assert (there.rhythm.shots, there.brief.hits) == (here.rhythm.shots, here.brief.hits)
        assert there.rhythm.hard_cut_seconds == here.rhythm.hard_cut_seconds
        assert f"{name}.vbgm-piano.wav" in (tmp_path / f"{name}.scored.fcpxml").read_text(
            encoding="utf-8"
        )
        assert time_reference(tmp_path / f"{name}.wav") == 3600 * 48_000


def test_kdenlives_subtitles_are_copied_for_the_new_project(cues, media, tmp_path):
    path, own = exported(media, tmp_path, ".kdenlive"), tmp_path / "edit.kdenlive.ass"
    own.write_text("[Events]")
    listed = json.dumps([{"file": str(own), "id": 0}])
    setting = f'<property name="kdenlive:sequenceproperties.subtitlesList">{listed}</property>'
    text, black = path.read_text(encoding="utf-8"), '<track producer="black_track"/>'
    path.write_text(text.replace(black, setting + black), encoding="utf-8")
    files = scored(cues, path, ["mlt"])
    assert files[".scored.kdenlive.ass"].read_text() == "[Events]"
    root = ElementTree.parse(files[".scored.kdenlive"])
    (subtitles,) = json.loads(
        root.findtext(".//*[@name='kdenlive:sequenceproperties.subtitlesList']")
    )
    assert subtitles["file"] == str(files[".scored.kdenlive.ass"])


def test_the_gaps_that_resolve_pads_tracks_with_do_not_keep_the_old_length(cues, media, tmp_path):
    stem = clip(tmp_path / "old.vbgm-bass.wav", 0, FRAMES + 75)
    picture = [clip(media / FILES["a"], 0, 200), clip(media / FILES["b"], 0, FRAMES - 200), 75]
    path = simple_otio(tmp_path / "v2.otio", picture, sounds=[[FRAMES + 75], [stem]])
    exporter = {"metadata": {"Resolve_OTIO": {"Resolve OTIO Meta Version": "1.0"}}}
    path.write_text(json.dumps(json.loads(path.read_text()) | exporter))
    assert read_timeline(path).frames == FRAMES
    new = otio.adapters.read_from_file(str(scored(cues, path, ["otio"])[".scored.otio"]))
    assert (new.duration().to_frames(), len(new.tracks)) == (FRAMES, 4)


def with_nested_stem(path, voice=None):
    """An earlier stem that outlasts the picture, in a compound clip. A voice may be beside it."""
    files, frames = [path.with_name("old.vbgm-bass.wav"), *filter(None, [voice])], FRAMES + 75
    if path.suffix == ".otio":
        edit = otio.adapters.read_from_file(str(path))
        inner = [otio.schema.Track("", [clip(f, 0, frames)], kind="Audio") for f in files]
        edit.tracks.append(otio.schema.Track("", [otio.schema.Stack("Mix", inner)], kind="Audio"))
        otio.adapters.write_to_file(edit, str(path))
        return path
    if path.suffix == ".xml":
        item = f"<track><clipitem><start>0</start><end>{frames}</end>{{}}</clipitem></track>".format
        inner = "".join(item(f"<file><pathurl>{f.as_uri()}</pathurl></file>") for f in files)
        nested = f'<sequence id="mix"><media><audio>{inner}</audio></media></sequence>'
        added = {"</audio>": item(nested)}
    else:
        item = f'<{{}} ref="{{}}" lane="-5" duration="{frames}/25s"/>'.format
        assets = "".join(f'<asset id="{f.stem}" hasAudio="1" src="{f.as_uri()}"/>' for f in files)
        inner = "".join(item("asset-clip", f.stem) for f in files)
        nested = f'<media id="mix"><sequence><spine><gap>{inner}</gap></spine></sequence></media>'
        added = {"</resources>": assets + nested, "<chapter-marker": item("ref-clip", "mix")}
    for before, more in added.items():
        path.write_bytes(path.read_bytes().replace(before.encode(), (more + before).encode()))
    return path


@pytest.mark.parametrize("suffix", [".otio", ".xml", ".fcpxml"])
def test_a_compound_clip_of_nothing_but_stems_is_replaced(cues, media, tmp_path, suffix):
    path = with_nested_stem(exported(media, tmp_path, suffix))
    assert read_timeline(path).frames == FRAMES
    new = scored(cues, path, [suffix[1:]])[f".scored{suffix}"]
    assert b"old.vbgm-bass" not in new.read_bytes()
    assert shown(new) == SHOWN


@pytest.mark.parametrize("suffix", [".otio", ".xml", ".fcpxml"])
def test_stems_that_are_nested_with_other_clips_stay_and_are_named(
    media, tmp_path, small_model, capsys, suffix
):
    path = exported(media, tmp_path, suffix)
    options = ["--model", str(small_model), "--formats", suffix[1:], "-o", str(tmp_path)]
    assert main(["score", str(path), *options]) == 0
    assert "earlier" not in "".join(capsys.readouterr())
    assert main(["score", str(with_nested_stem(path, media / "voice.wav")), *options]) == 0
    assert "earlier stems, such as old.vbgm-bass.wav" in "".join(capsys.readouterr())
    assert b"old.vbgm-bass" in (tmp_path / f"edit.take2.scored{suffix}").read_bytes()


def test_another_format_keeps_the_length_of_an_edit_that_ends_on_a_title(cues, media, tmp_path):
    title = otio.schema.Clip(
        "End", otio.schema.GeneratorReference("", "Rich"), span(0, FRAMES - 150)
    )
    path = simple_otio(tmp_path / "edit.otio", [clip(media / FILES["a"], 0, 150), title])
    files = scored(cues, path, FORMATS)
    back = vbgm.export(cues[PAL], video=files[".scored.mlt"], formats=["otio"], output=tmp_path)
    for each in (*(files[f".scored.{name}"] for name in FORMATS), back[".scored.otio"]):
        assert shown(each) == shown(path), each.name


@pytest.mark.parametrize("suffix", [".mlt", ".kdenlive"])
def test_a_projects_nested_stems_are_named(media, tmp_path, small_model, capsys, suffix):
    path = exported(media, tmp_path, suffix)
    options = ["--model", str(small_model), "--formats", "mlt", "-o", str(tmp_path)]
    assert main(["score", str(path), *options]) == 0
    assert main(["score", str(tmp_path / f"edit.scored{suffix}"), *options]) == 0
    assert "earlier" not in "".join(capsys.readouterr())
    stem = b'<producer id="old"><property name="resource">old.vbgm-bass.wav</property></producer>'
    inner, entry = b'<playlist id="inner">', b'<entry producer="old" out="9"/>'
    path.write_bytes(path.read_bytes().replace(inner, stem + inner + entry))
    assert main(["score", str(path), *options]) == 0
    assert "earlier stems, such as old.vbgm-bass.wav" in "".join(capsys.readouterr())
