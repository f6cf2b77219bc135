"""The edit of `timelines`, as each editor writes it."""

import json
from urllib.parse import quote
from xml.sax.saxutils import escape, quoteattr

import opentimelineio as otio

from timelines import (
    FILES,
    FRAMES,
    HIT,
    HOUR,
    MEDIA_FRAMES,
    NAME,
    NOTE,
    NTSC,
    PAL,
    VOICE_FRAMES,
    VOICE_START,
    clip,
    simple_otio,
    span,
)


def resolve(media, path, rate=PAL):
    """Plain paths, sources that count from their files' timecode, and every effect listed."""

    def own(name, first, frames, **settings):
        return clip(media / FILES[name], first, frames, rate, 1_234_000, **settings)

    fast, opening = own("b", 20, 50), own("a", 10, 50)
    fast.effects.append(otio.schema.LinearTimeWarp(time_scalar=2))
    for name, value in (("Cropping", 0.0), ("Lens Correction", 0.3)):
        setting = {"Parameter ID": "x", "Parameter Value": value, "Default Parameter Value": 0.0}
        listed = {"Effect Name": name, "Enabled": True, "Parameters": [setting]}
        opening.effects.append(otio.schema.Effect("", "Resolve Effect", {"Resolve_OTIO": listed}))
    inner = otio.schema.Track(children=[own("c", 0, 40), own("a", 100, 40)])
    nested = otio.schema.Stack("Compound", [inner], span(15, 50, rate))
    title = otio.schema.Clip(
        "Credits", otio.schema.GeneratorReference("", "Rich"), span(0, 20, rate)
    )
    simple_otio(
        path,
        [opening, 10, fast, own("still", 0, 25), nested, own("b", 150, 40)],
        [20, own("c", 100, 20), 30, own("c", 0, 20, enabled=False), 100, title],
        sounds=[
            [VOICE_START, clip(media / "voice.wav", 25, VOICE_FRAMES, rate)],
            [clip(media / "voice.wav", 0, 50, rate)],
        ],
        markers=[(30, NOTE, "BLUE"), (75, HIT, "RED"), (135, "Scene: sad", "GREEN", 50)],
        rate=rate,
    )
    content = json.loads(path.read_text())
    content["tracks"]["children"][-1]["enabled"] = False
    path.write_text(json.dumps(content))
    return path


def premiere(media, path, rate=PAL):
    """A file is described once, a retimed clip has retimed frames, and stereo is two tracks."""
    ntsc = rate.denominator > 1
    base = f"<rate><timebase>{round(rate)}</timebase><ntsc>{str(ntsc).upper()}</ntsc></rate>"
    described, ids = set(), iter(range(1, 99))

    def item(name, start, first, frames, more="", enabled="TRUE"):
        file, url = f'<file id="{name}"/>', quote(str(media / FILES.get(name, "voice.wav")))
        if name not in described:
            file = f'<file id="{name}"><pathurl>file://localhost{url}</pathurl>{base}'
            file += f"<duration>{MEDIA_FRAMES}</duration></file>"
        described.add(name)
        return f"""<clipitem id="clipitem-{next(ids)}"><name>{name}</name>
        <enabled>{enabled}</enabled>
        {base}<start>{start}</start><end>{start + frames}</end><in>{first}</in>
        <out>{first + frames}</out><pproTicksIn>{int(first / rate * 254016000000)}</pproTicksIn>
        {"" if name == "nested" else file}{more}</clipitem>"""

    def effect(name, key, settings=""):
        inside = f"<name>{name}</name><effectid>{key}</effectid>{settings}"
        return f"<filter><effect>{inside}</effect></filter>"

    def voice(start, first, enabled):
        channel = "<sourcetrack><trackindex>{}</trackindex></sourcetrack>".format
        return "".join(
            f"""<track currentExplodedTrackIndex="{side}" totalExplodedTrackCount="2">
            {item("voice", start, first, 50, channel(side + 1))}
            <enabled>{enabled}</enabled></track>"""
            for side in (0, 1)
        )

    speed = "<parameter><parameterid>speed</parameterid><value>200</value></parameter>"
    lower = item("a", 0, 10, 50, effect("Lens Correction", "lens"))
    lower += item("b", 60, 10, 50, effect("Time Remap", "timeremap", speed))
    lower += item("still", 110, 86_313, 25)
    inner = f"<track>{item('c', 0, 0, 40)}{item('a', 40, 100, 40)}</track>"
    inner = f'<sequence id="sequence-2">{base}<media><video>{inner}</video></media></sequence>'
    lower += item("nested", 135, 15, 50, inner) + item("b", 185, 150, 40)
    upper = item("c", 20, 100, 20) + item("c", 70, 0, 20, enabled="FALSE")
    upper += f"""<clipitem id="title"><name>Credits</name>{base}<start>190</start><end>210</end>
    <in>0</in>
    <out>20</out><file id="graphic"><name>Graphic</name>
    <mediaSource>GraphicAndType</mediaSource></file></clipitem>"""
    path.write_text(
        f"""<?xml version="1.0" encoding="UTF-8"?><!DOCTYPE xmeml><xmeml version="4">
    <sequence id="sequence-1" explodedTracks="true"><uuid>5ea30a6b</uuid>
    <duration>{FRAMES}</duration>{base}
    <name>{escape(NAME)}</name><media><video><format><samplecharacteristics><width>320</width>
    <height>180</height></samplecharacteristics></format><track>{lower}</track>
    <track>{upper}</track></video>
    <audio>{voice(VOICE_START, 25, "TRUE")}{voice(0, 0, "FALSE")}</audio></media>
    <timecode>{base}<frame>{HOUR[rate]}</frame><displayformat>
    {"DF" if rate == NTSC else "NDF"}</displayformat></timecode>
    <!-- kept -->
    <marker><comment>one&#13;two</comment><name>{NOTE}</name><in>30</in><out>-1</out>
    <pproColor>4294741314</pproColor></marker>
    <marker><comment/><name>{escape(HIT)}</name><in>75</in><out>-1</out>
    <pproColor>4281740498</pproColor></marker>
    <marker><comment>Scene: sad</comment><name/><in>135</in><out>185</out></marker>
    </sequence></xmeml>""",
        encoding="utf-8",
    )
    return path


def final_cut(media, path, rate=PAL):
    """Each clip has its own time, which starts at its file's timecode."""
    own = 50_000

    def at(frames):
        return f"{frames * rate.denominator * 100}/{rate.numerator * 100}s"

    def item(name, offset, first, frames, inside="", tag="asset-clip", more=""):
        times = f'offset="{at(offset)}" start="{at(first)}" duration="{at(frames)}"'
        return f'<{tag} ref="{name}" name="{name}" {times} {more}>{inside}</{tag}>'

    assets = "".join(
        f"""<asset id="{name}" start="{at(own)}" duration="{at(MEDIA_FRAMES)}"
        {'hasAudio="1"' if name == "voice" else 'hasVideo="1"'}>
        <media-rep kind="original-media" src="{(media / file).as_uri()}"/></asset>"""
        for name, file in (FILES | {"voice": "voice.wav"}).items()
    )
    opening = item("c", own + 30, own + 100, 20, more='lane="1"')
    opening += item("voice", own + 10, own, 50, more='lane="-1" enabled="0"')
    opening += f'<marker start="{at(own + 40)}" duration="{at(1)}" value="{NOTE}"/>'
    opening += '<filter-video ref="fx" name="Lens Correction"/>'
    fast = f'<timeMap><timept time="{at(own)}" value="{at(own)}"/>'
    fast += f'<timept time="{at(own + 100)}" value="{at(own + 200)}"/></timeMap>'
    fast += item("c", own + 20, own, 20, more='lane="1" enabled="0"')
    fast += item("voice", own + 50, own + 25, 50, more='lane="-1" audioRole="dialogue"')
    fast += (
        f'<marker start="{at(own + 25)}" duration="{at(1)}" value={quoteattr(HIT)} completed="0"/>'
    )
    chapter = f'<chapter-marker start="{at(15)}" duration="{at(50)}" value="Scene: sad"/>'
    words = "<text><text-style>A</text-style> <text-style>B</text-style></text>"
    title = item("fx", own + 155, 0, 20, words, "title", 'lane="1"').replace(
        'name="fx"', 'name="Credits"'
    )
    hour = HOUR[rate]
    path.write_text(
        f"""<?xml version="1.0" encoding="UTF-8"?><!DOCTYPE fcpxml><fcpxml version="1.10">
        <resources>
    <format id="r1" frameDuration="{at(1)}" width="320" height="180"/>{assets}<effect id="fx"
    uid="x"/>
    <media id="nested" name="Nest"><sequence format="r1"><spine>
    {item("c", 0, own, 40)}{item("a", 40, own + 100, 40)}</spine></sequence></media></resources>
    <library><event name="Day 1"><project name={quoteattr(NAME)} uid="DCC354F6">
    <sequence format="r1" duration="{at(FRAMES)}" tcStart="{at(hour)}"
    tcFormat="{"DF" if rate == NTSC else "NDF"}"><spine>
    {item("a", hour, own + 10, 50, opening)}<gap offset="{at(hour + 50)}" start="3600s"
    duration="{at(10)}"/>
    {item("b", hour + 60, own + 10, 50, fast)}{item("still", hour + 110, 90_000, 25, tag="video")}
    {item("nested", hour + 135, 15, 50, chapter, "ref-clip")}
    {item("b", hour + 185, own + 150, 40, title)}
    <!-- kept --></spine></sequence></project></event></library></fcpxml>""",
        encoding="utf-8",
    )
    return path


def _properties(settings):
    return "".join(f'<property name="{k}">{escape(str(v))}</property>' for k, v in settings.items())


def _mlt(media, rate):
    """The profile, the producers and what goes in the playlists of both programs."""
    whole = f'in="0" out="{MEDIA_FRAMES - 1}" length="{MEDIA_FRAMES}"'
    sources = {
        **{n: {"resource": media / FILES[n], "mlt_service": "avformat-novalidate"} for n in "abc"},
        "still": {"resource": media / FILES["still"], "mlt_service": "avformat"},
        "voice": {"resource": media / "voice.wav", "mlt_service": "avformat", "video_index": -1},
        "off": {"resource": media / FILES["c"], "mlt_service": "avformat", "set.test_image": 1},
        "title": {"resource": "#00000000", "mlt_service": "color", "kdenlive:clipname": "Credits"},
        "fast": {"resource": f"2:{media / FILES['b']}", "mlt_service": "timewarp", "warp_speed": 2},
    }
    head = f"""<profile width="320" height="180" progressive="1" sample_aspect_num="1"
    sample_aspect_den="1"
    display_aspect_num="16" display_aspect_den="9" frame_rate_num="{rate.numerator}"
    frame_rate_den="{rate.denominator}"/>"""
    head += "".join(
        f'<producer id="{name}" {whole}>{_properties(settings)}</producer>'
        for name, settings in sources.items()
    )
    black = {"length": 99_999, "resource": "black", "mlt_service": "color", "set.test_audio": 0}
    head += f'<producer id="black_track" in="0" out="30000">{_properties(black)}</producer>'

    def entries(*items):
        return "".join(
            f'<blank length="{each}"/>'
            if isinstance(each, int)
            else f'<entry producer="{each[0]}" in="00:00:{float(each[1] / rate):06.3f}"'
            f' out="{each[1] + each[2] - 1}">{"".join(each[3:])}</entry>'
            for each in items
        )

    head += f'<playlist id="inner">{entries(("c", 0, 40), ("a", 100, 40))}</playlist>'
    head += '<tractor id="nested" in="0" out="79"><track producer="inner"/></tractor>'
    lens = '<filter mlt_service="gamma" kdenlive_id="Lens Correction"/>'
    lower = [
        ("a", 10, 50, lens),
        10,
        ("fast", 10, 50),
        ("still", 0, 25),
        ("nested", 15, 50),
        ("b", 150, 40),
    ]
    upper = [20, ("c", 100, 20), 30, ("off", 0, 20), 100, ("title", 0, 20)]
    lists = (lower, upper, [VOICE_START, ("voice", 25, VOICE_FRAMES)], [("voice", 0, 50)])
    return head, [entries(*items) for items in lists]


def _transition(service, track, **more):
    settings = {"a_track": 0, "b_track": track, "mlt_service": service, "always_active": 1}
    return f"<transition>{_properties(settings | more)}</transition>"


def shotcut(media, path, rate=PAL):
    """A track is a playlist, and the audio tracks come last."""
    head, lists = _mlt(media, rate)
    head += f'<playlist id="background"><entry producer="black_track" out="{FRAMES - 1}"/>'
    head += "</playlist>"
    head += "".join(
        f'<playlist id="playlist{n}">{items}</playlist>' for n, items in enumerate(lists)
    )
    keys = ("text", "start", "end", "color")
    markers = "".join(
        f'<properties name="{n}">{_properties(dict(zip(keys, each, strict=True)))}</properties>'
        for n, each in enumerate(
            [
                (NOTE, 30, 30, "#0000ff"),
                (HIT, 75, 75, "#FF0000"),
                ("Scene: sad", 135, 184, "#008000"),
            ]
        )
    )
    path.write_text(
        f"""<?xml version="1.0" standalone="no"?><mlt title="Shotcut version 24.01">
        {head}<!-- kept -->
    <tractor id="tractor0" in="0" out="{FRAMES - 1}">{_properties({"shotcut": 1})}
    <properties name="shotcut:markers">{markers}</properties><track producer="background"/>
    <track producer="playlist0"/><track producer="playlist1"/><track producer="playlist2"
    hide="video"/>
    <track producer="playlist3" hide="both"/>
    {"".join(_transition("mix", n, sum=1) for n in range(1, 5))}
    {_transition("composite", 1)}{_transition("composite", 2)}</tractor></mlt>""",
        encoding="utf-8",
    )
    return path


def kdenlive(media, path, rate=PAL):
    """A track is a tractor of two playlists, and the audio tracks come first."""
    head, (lower, upper, voice, muted) = _mlt(media, rate)
    for n, (items, hide) in enumerate(
        [(muted, "both"), (voice, "video"), (lower, "audio"), (upper, "audio")]
    ):
        head += f"""<playlist id="playlist{n}">{items}</playlist><playlist id="mixed{n}"/>
        <tractor id="tractor{n}">{_properties({"kdenlive:trackheight": 67})}
        <track hide="{hide}" producer="playlist{n}"/><track hide="{hide}"
        producer="mixed{n}"/></tractor>"""
    guides = [
        {"comment": NOTE, "pos": 30, "type": 1},
        {"comment": HIT, "pos": 75, "type": 8},
        {"comment": "Scene: sad", "pos": 135, "duration": 50, "type": 3},
    ]
    group = [{"type": "Normal", "children": [{"data": "1:100"}, {"data": "2:60"}]}]
    sequence = {
        "kdenlive:uuid": "{1}",
        "kdenlive:clipname": NAME,
        "kdenlive:id": 3,
        "kdenlive:sequenceproperties.guides": json.dumps(guides),
        "kdenlive:sequenceproperties.groups": json.dumps(group),
    }
    joins = [_transition("mix", n, sum=1, internal_added=237) for n in (1, 2)]
    joins += [_transition("composite", n, internal_added=237) for n in (3, 4)]
    whole = f'in="0" out="{FRAMES - 1}"'
    path.write_text(
        f"""<?xml version='1.0' encoding='utf-8'?><mlt producer="main_bin" root="">
        {head}<!-- kept -->
    <tractor id="{{1}}" {whole}>{_properties(sequence)}<track producer="black_track"/>
    {"".join(f'<track producer="tractor{n}"/>' for n in range(4))}{"".join(joins)}</tractor>
    <playlist id="main_bin">{_properties({"kdenlive:docproperties.version": 1.1, "xml_retain": 1})}
    <entry producer="{{1}}" in="0" out="0"/></playlist>
    <tractor id="project" {whole}>{_properties({"kdenlive:projectTractor": 1})}
    <track producer="{{1}}" {whole}/></tractor></mlt>""",
        encoding="utf-8",
    )
    return path


EDITORS = {
    ".otio": resolve,
    ".xml": premiere,
    ".fcpxml": final_cut,
    ".mlt": shotcut,
    ".kdenlive": kdenlive,
}


def exported(media, folder, suffix, rate=PAL):
    folder.mkdir(parents=True, exist_ok=True)
    return EDITORS[suffix](media, folder / f"edit{suffix}", rate)
