"""What each ReaScript call does. `standin` has checked the arguments' types by then."""

import re
import shlex
import struct
import subprocess
import wave
from copy import deepcopy
from pathlib import Path

import av

from .project import (
    PULSES_PER_BEAT,
    SETS_PATTERN,
    Event,
    Item,
    Marker,
    Note,
    Source,
    Take,
    Tempo,
    Track,
)
from .signatures import C_API

NEW_PROJECT_TAB, BUILD_MISSING_PEAKS = 41929, 40047
ALL_NOTES_OFF = bytes([0xB0, 123, 0])
_HEADER = struct.Struct("<iBI")


def calls(host):
    """The functions, by name, that act on a `Reaper`."""
    return _application(host) | _media(host) | _tracks(host) | _midi(host) | _timeline() | _undo()


def _nth(members, index):
    return members[index] if 0 <= index < len(members) else None


def _get(owner, name):
    if name == "B_MUTE":
        solo = owner.values["C_MUTE_SOLO"]
        return float(solo > 0 if solo else owner.values["B_MUTE_ACTUAL"])
    return float(owner.values[name])


def _set(owner, name, value):
    if name == "B_MUTE":
        name, owner.values["C_MUTE_SOLO"] = "B_MUTE_ACTUAL", 0.0
    assert name in owner.values, f"no such attribute: {name}"
    owner.values[name] = value
    return True


def _text(owner, attribute, text, setting):
    if attribute == "GUID":
        assert not setting
        return True, owner.guid
    if attribute.startswith("P_EXT:"):
        if setting:
            assert not re.search(r"[\s\"'`]", text), "a project file might not keep this"
            owner.stored[attribute] = text
        return bool(owner.stored.get(attribute)), owner.stored.get(attribute, "")
    assert attribute == "P_NAME"
    owner.name = text if setting else owner.name
    return True, owner.name


def _application(host):
    def execute(command, timeout):
        assert timeout == -1, "any other timeout blocks REAPER, or opens a window"
        # No shell, no PATH search, and no escapes within quotation marks.
        words = [word.strip('"') for word in shlex.split(command, posix=False)]
        assert Path(words[0]).is_absolute()
        # Nothing is returned: what REAPER returns here is not documented.
        host.processes.append(subprocess.Popen(words, env=host.environment))

    def ask(title, count, captions, values):
        *fields, width, separator = captions.split(",")
        assert (len(fields), width[:11], separator[:10]) == (count, "extrawidth=", "separator=")
        assert count <= 16
        names = [field.partition(" (")[0] for field in fields]
        shown = dict(zip(names, values.split(separator[10:]), strict=True))
        host.dialog |= shown
        host.titles.append(title)
        if host.typed is None or None in (host.typed.get(name, "") for name in names):
            return False, values
        # The user asks for the second dialog if they have something to type in it.
        left = host.typed.keys() - host.dialog.keys()
        assert not left or "More options" in names, f"there is no field for {left}"
        typed = ({"More options": "yes"} if left else {}) | host.typed
        return True, separator[10:].join(typed.get(name, text) for name, text in shown.items())

    def keep(section, key, value, persist):
        assert "\n" not in value
        if persist:
            host.kept[section, key] = value

    def command(number, flag):
        assert number in (NEW_PROJECT_TAB, BUILD_MISSING_PEAKS)
        if number == NEW_PROJECT_TAB:
            host.new_tab()

    def current(index):
        assert index == -1
        return host.project, ""

    def valid(project, pointer, kind):
        members = {"ReaProject*": host.projects, "MediaItem*": project.content.items}[kind]
        return any(pointer is each for each in members)

    def prevent_refresh(count):
        host.refresh_locks += count

    return {
        "APIExists": lambda name: name in C_API and name not in host.lacks,
        "EnumProjects": current,
        "ExecProcess": execute,
        "GetExtState": lambda section, key: host.kept.get((section, key), ""),
        "GetProjectPathEx": lambda project: str(project.folder),
        "GetResourcePath": lambda: str(host.resources),
        "GetUserInputs": ask,
        "Help_Set": lambda text, temporary: host.statuses.append(text),
        "Main_OnCommand": command,
        "PreventUIRefresh": prevent_refresh,
        "RecursiveCreateDirectory": lambda path, _: Path(path).mkdir(parents=True) or 1,
        "SetExtState": keep,
        "ShowConsoleMsg": lambda text: host.console.append(text),
        "ShowMessageBox": lambda text, title, kind: host.alerts.append(text) or 1,
        "TrackList_AdjustWindows": lambda minor: None,
        "UpdateArrange": lambda: None,
        "UpdateTimeline": lambda: None,
        "ValidatePtr2": valid,
        "atexit": lambda function: host.at_exit.append(function),
        "defer": lambda function: host.deferred.append(function),
        "file_exists": lambda path: Path(path).is_file(),
        "time_precise": lambda: host.clock_seconds,
    }


def _media(host):
    def selected(project):
        return [item for item in project.content.items if item.values["B_UISEL"]]

    def add_item(track):
        track.items.append(Item())
        return track.items[-1]

    def add_take(item):
        item.take = Take()
        return item.take

    def set_source(take, source):
        assert not any(item.take.source is source for item in host.project.content.items)
        host.loose_sources += [take.source] * bool(take.source)
        take.source = source
        return True

    def destroy(source):
        assert not any(item.take.source is source for item in host.project.content.items)
        host.loose_sources[:] = [each for each in host.loose_sources if each is not source]

    def delete(track, item):
        assert host.project.content.track_of(item) is track
        host.project.content.remove(item)
        return True

    def open_source(path):
        if path.endswith(".wav"):
            with wave.open(path) as file:
                source = Source("WAVE", path, file.getnframes() / file.getframerate())
        else:
            with av.open(path) as file:
                source = Source("VIDEO", path, file.duration / av.time_base)
        host.loose_sources.append(source)
        return source

    return {
        "AddMediaItemToTrack": add_item,
        "AddTakeToMediaItem": add_take,
        "CountMediaItems": lambda project: len(project.content.items),
        "CountSelectedMediaItems": lambda project: len(selected(project)),
        "CountTakeEnvelopes": lambda take: take.envelopes,
        "CountTakes": lambda item: int(item.take is not None) + len(item.other_takes),
        "DeleteTrackMediaItem": delete,
        "GetActiveTake": lambda item: item.take,
        "GetMediaItem": lambda project, index: _nth(project.content.items, index),
        "GetMediaItemInfo_Value": _get,
        "GetMediaItemTakeInfo_Value": _get,
        "GetMediaItemTake_Source": lambda take: take.source,
        "GetMediaSourceFileName": lambda source: source.path,
        "GetMediaSourceLength": lambda source: (float(source.seconds), source.kind == "MIDI"),
        "GetMediaSourceParent": lambda source: source.parent,
        "GetMediaSourceType": lambda source: source.kind,
        "GetSelectedMediaItem": lambda project, index: _nth(selected(project), index),
        "GetSetMediaItemInfo_String": _text,
        "GetSetMediaItemTakeInfo_String": _text,
        "GetTake": lambda item, index: _nth([item.take, *item.other_takes], index),
        "GetTakeNumStretchMarkers": lambda take: take.stretch_markers,
        "PCM_Source_CreateFromFile": open_source,
        "PCM_Source_Destroy": destroy,
        "PCM_Source_GetSectionInfo": lambda source: (
            source.kind == "SECTION",
            float(source.offset),
            float(source.seconds),
            source.reverse,
        ),
        "SetMediaItemInfo_Value": _set,
        "SetMediaItemTakeInfo_Value": _set,
        "SetMediaItemTake_Source": set_source,
        "SplitMediaItem": lambda item, seconds: host.project.content.split(item, seconds),
        "TakeFX_GetCount": lambda take: len(take.effects),
        "TakeIsMIDI": lambda take: take.source.kind == "MIDI",
    }


def _tracks(host):
    def content_of(track):
        contents = (project.content for project in host.projects)
        return next(c for c in contents if any(t is track for t in (c.master, *c.tracks)))

    def get(track, name):
        if name == "IP_TRACKNUMBER":
            return content_of(track).index_of(track) + 1.0
        return _get(track, name)

    def select_only(track):
        for each in content_of(track).tracks:
            each.selected = each is track

    def add_effect(track, name, for_recording, instantiate):
        assert (for_recording, instantiate) == (False, -1)
        track.effects.append(name)
        return len(track.effects) - 1

    return {
        "CountTrackMediaItems": lambda track: len(track.items),
        "CountTracks": lambda project: len(project.content.tracks),
        "GetMasterTrack": lambda project: project.content.master,
        "GetMediaItem_Track": lambda item: host.project.content.track_of(item),
        "GetMediaTrackInfo_Value": get,
        "GetParentTrack": lambda track: content_of(track).parent_of(track),
        "GetSetMediaTrackInfo_String": _text,
        "GetTrack": lambda project, index: _nth(project.content.tracks, index),
        "GetTrackMediaItem": lambda track, index: _nth(track.items, index),
        "InsertTrackAtIndex": lambda index, _: host.project.content.tracks.insert(index, Track()),
        "IsTrackSelected": lambda track: track.selected,
        "SetMediaTrackInfo_Value": _set,
        "SetOnlyTrackSelected": select_only,
        "TrackFX_AddByName": add_effect,
        "TrackFX_GetCount": lambda track: len(track.effects),
    }


def _packed(take):
    """Notes and other events in order, and the event that ends the source."""
    events = list(take.events)
    for note in take.notes:
        on = bytes([0x90 | note.channel, note.pitch, note.velocity])
        off = bytes([0x80 | note.channel, note.pitch, 0])
        events += [Event(note.start, on, 2 * note.muted), Event(note.end, off, 2 * note.muted)]
    events.sort(key=lambda event: event.pulses)
    events.append(Event(round(take.source.seconds * PULSES_PER_BEAT), ALL_NOTES_OFF))
    packed, now = b"", 0
    for pulses, message, flags in events:
        packed += _HEADER.pack(pulses - now, flags, len(message)) + message
        now = pulses
    return True, packed


def _unpack(take, packed):
    events, now = [], 0
    while packed:
        gap, flags, size = _HEADER.unpack_from(packed)
        message, packed = packed[_HEADER.size :][:size], packed[_HEADER.size + size :]
        assert gap >= 0, "the events are out of order"
        assert message[0] >= 0xA0, "the stand-in takes notes only one at a time"
        now += gap
        events.append(Event(now, message, flags))
    assert events.pop().message == ALL_NOTES_OFF, "the source has lost its end"
    take.notes, take.events, take.source.seconds = [], events, now / PULSES_PER_BEAT
    return True


def _midi(host):
    def create(track, start, end, in_beats):
        assert not in_beats
        beats = host.project.content.beats_at(end) - host.project.content.beats_at(start)
        item = Item(Take(Source("MIDI", seconds=beats)))
        item.values.update(D_POSITION=start, D_LENGTH=end - start)
        track.items.append(item)
        return item

    def get_chunk(item, _, undo):
        if item.take.source.kind != "MIDI":
            file = item.take.source.parent or item.take.source
            off = "VIDEO_DISABLED\n" * file.picture_off
            return True, f'<ITEM\n<SOURCE {file.kind}\n{off}FILE "{file.path}"\n>\n>\n'
        bpm = item.take.own_bpm
        tempo = f"IGNTEMPO {int(bool(bpm))} {bpm or 120} 4 4"
        source = f"HASDATA 1 {PULSES_PER_BEAT} QN\n{tempo}\nSRCCOLOR 1"
        return True, f"<ITEM\nLOOP 1\n<SOURCE MIDI\n{source}\n>\n>\n"

    def set_chunk(item, chunk, undo):
        line = r"^IGNTEMPO ([01]) ([\d.]+) 4 4$"
        ((ignores, bpm),) = re.findall(line, chunk, re.MULTILINE)
        rest = {re.sub(line, "", text, flags=re.M) for text in (chunk, get_chunk(item, "", 0)[1])}
        assert len(rest) == 1, "the chunk was damaged"
        # REAPER builds the item again, so earlier pointers to its take go stale.
        item.take = deepcopy(item.take)
        item.take.own_bpm = float(bpm) if ignores == "1" else None
        return True

    def insert_note(take, selected, muted, start, end, channel, pitch, velocity, unsorted):
        assert 0 <= start < end <= take.source.seconds * PULSES_PER_BEAT + 1
        assert (channel & 15, pitch & 127, velocity & 127) == (channel, pitch, velocity)
        take.notes.append(Note(round(start), round(end), channel, pitch, velocity, muted))
        return True

    def get_note(take, index):
        start, end, *numbers, muted = take.notes[index]
        return True, False, muted, float(start), float(end), *numbers

    return {
        "CreateNewMIDIItemInProj": create,
        "GetItemStateChunk": get_chunk,
        "MIDI_CountEvts": lambda take: (1, len(take.notes), len(take.events), 0),
        "MIDI_GetAllEvts": _packed,
        "MIDI_GetNote": get_note,
        "MIDI_GetPPQPosFromProjTime": lambda *at: host.project.content.pulses_in(*at),
        "MIDI_GetProjTimeFromPPQPos": lambda *at: host.project.content.seconds_in(*at),
        "MIDI_InsertNote": insert_note,
        "MIDI_SetAllEvts": _unpack,
        "MIDI_Sort": lambda take: take.notes.sort(),
        "SetItemStateChunk": set_chunk,
    }


def _timeline():
    def get_marker(project, index):
        if not (marker := _nth(project.content.markers, index)):
            return 0, False, 0.0, 0.0, "", 0
        times = float(marker.seconds), float(marker.end_seconds)
        return index + 1, marker.region, *times, marker.name, marker.number

    def add_marker(project, region, start, end, name, number, colour):
        project.content.markers.append(Marker(start, name, region, end))
        return 1

    def set_marker(project, index, region, start, end, number, name, colour, flags):
        markers = project.content.markers
        if index >= 0:
            markers[index] = Marker(start, name or markers[index].name, region, end, number)
        if index < 0 or not flags & 2:
            markers.sort(key=lambda marker: marker.seconds)
        return True

    def get_tempo(project, index):
        each = project.content.tempos[index]
        metre = each.numerator or -1, each.denominator or -1
        place = project.content.bar_at(each.seconds)
        return True, float(each.seconds), *place, float(each.bpm), *metre, each.ramps

    def set_tempo(project, index, seconds, bar, beat, bpm, numerator, denominator, ramps):
        assert (bar, beat) == (-1, -1)
        assert min(numerator, denominator) >= 0
        flags = project.content.tempos[index].flags if index >= 0 else int(numerator > 0)
        tempo = Tempo(seconds, bpm, numerator, denominator, ramps, flags)
        project.content.edit_tempo(index if index >= 0 else None, tempo)
        return True

    def tempo_flags(project, index, flags, setting):
        tempo = project.content.tempos[index]
        tempo.flags = flags if setting else tempo.flags
        return tempo.flags

    def beats_in_bar(project, seconds):
        bar, quarters = project.content.bar_at(seconds)
        numerator, denominator, _ = project.content.tempo_at(seconds)
        beats = float(project.content.beats_at(seconds))
        return quarters * denominator / 4, bar, numerator, beats, denominator

    def pattern(project, seconds, request):
        marker = project.content.metre_marker_at(seconds)
        if request.startswith("SET:"):
            assert len(request[4:]) % marker.numerator == 0
            marker.pattern, marker.flags = request[4:], marker.flags | SETS_PATTERN
        else:
            assert request == "EXTENDED"
        return marker.denominator, marker.pattern or "A".ljust(marker.numerator, "B")

    def bar_around(project, beats):
        seconds = project.content.seconds_at(beats)
        bar, into = project.content.bar_at(seconds)
        numerator, denominator, _ = project.content.tempo_at(seconds)
        return bar + 1, float(beats - into), beats - into + 4 * numerator / denominator

    def time_selection(project, setting, is_loop, start, end, seek):
        assert not is_loop
        project.time_selection = (start, end) if setting else project.time_selection
        return tuple(map(float, project.time_selection))

    return {
        "AddProjectMarker2": add_marker,
        "CountTempoTimeSigMarkers": lambda project: len(project.content.tempos),
        "DeleteTempoTimeSigMarker": lambda project, i: project.content.edit_tempo(i, None) or True,
        "EnumProjectMarkers2": get_marker,
        "GetSetTempoTimeSigMarkerFlag": tempo_flags,
        "GetSet_LoopTimeRange2": time_selection,
        "GetTempoTimeSigMarker": get_tempo,
        "SetProjectMarkerByIndex2": set_marker,
        "SetTempoTimeSigMarker": set_tempo,
        "TimeMap2_timeToBeats": beats_in_bar,
        "TimeMap2_timeToQN": lambda project, seconds: float(project.content.beats_at(seconds)),
        "TimeMap_GetMetronomePattern": pattern,
        "TimeMap_GetTimeSigAtTime": lambda project, seconds: project.content.tempo_at(seconds),
        "TimeMap_QNToMeasures": bar_around,
    }


def _undo():
    def begin(project):
        assert project.before_block is None
        project.before_block = deepcopy(project.content)

    def end(project, name, flags):
        assert project.before_block is not None
        if project.content != project.before_block:
            project.undo_steps.append((name, project.before_block))
        project.before_block = None

    return {
        "Undo_BeginBlock2": begin,
        "Undo_CanUndo2": lambda project: project.undo_steps[-1][0] if project.undo_steps else None,
        "Undo_DoUndo2": lambda project: project.undo() or 1,
        "Undo_EndBlock2": end,
    }
