"""What each ReaScript call does. `standin` has checked the arguments' types by then."""

import re
import shlex
import subprocess
import wave
from copy import deepcopy
from pathlib import Path

import av

from .project import PULSES_PER_BEAT, Item, Marker, Source, Take, Tempo, Track
from .signatures import C_API

NEW_PROJECT_TAB, BUILD_MISSING_PEAKS = 41929, 40047


def calls(host):
    """The functions, by name, that act on a `Reaper`."""
    return _application(host) | _media(host) | _midi(host) | _timeline() | _undo()


def _nth(members, index):
    return members[index] if 0 <= index < len(members) else None


def _get(owner, name):
    return float(owner.values[name])


def _set(owner, name, value):
    assert name in owner.values, f"no such attribute: {name}"
    owner.values[name] = value
    return True


def _name(owner, attribute, text, setting):
    assert attribute == "P_NAME"
    owner.name = text if setting else owner.name
    return True, owner.name


def _application(host):
    def execute(command, timeout):
        assert timeout == -1, "any other timeout blocks REAPER, or opens a window"
        # No shell, no PATH search, and no escapes within quotation marks.
        words = [word.strip('"') for word in shlex.split(command, posix=False)]
        assert Path(words[0]).is_absolute()
        host.processes.append(subprocess.Popen(words, env=host.environment))
        return "259\n"

    def ask(title, count, captions, values):
        *fields, width, separator = captions.split(",")
        assert (len(fields), width[:11], separator[:10]) == (count, "extrawidth=", "separator=")
        names = [field.partition(" (")[0] for field in fields]
        host.dialog = dict(zip(names, values.split(separator[10:]), strict=True))
        if host.typed is None:
            return False, values
        assert set(host.typed) <= set(names)
        return True, separator[10:].join((host.dialog | host.typed).values())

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
        take.source = source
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
        "CountTakes": lambda item: int(item.take is not None),
        "CountTracks": lambda project: len(project.content.tracks),
        "GetActiveTake": lambda item: item.take,
        "GetMasterTrack": lambda project: project.content.master,
        "GetMediaItem": lambda project, index: _nth(project.content.items, index),
        "GetMediaItemInfo_Value": _get,
        "GetMediaItemTakeInfo_Value": _get,
        "GetMediaItemTake_Source": lambda take: take.source,
        "GetMediaSourceFileName": lambda source: source.path,
        "GetMediaSourceLength": lambda source: (float(source.seconds), source.kind == "MIDI"),
        "GetMediaSourceParent": lambda source: source.parent,
        "GetMediaSourceType": lambda source: source.kind,
        "GetMediaTrackInfo_Value": _get,
        "GetSelectedMediaItem": lambda project, index: _nth(selected(project), index),
        "GetSetMediaItemTakeInfo_String": _name,
        "GetSetMediaTrackInfo_String": _name,
        "GetTake": lambda item, index: _nth([item.take], index),
        "GetTakeNumStretchMarkers": lambda take: take.stretch_markers,
        "GetTrack": lambda project, index: _nth(project.content.tracks, index),
        "GetTrackMediaItem": lambda track, index: _nth(track.items, index),
        "InsertTrackAtIndex": lambda index, _: host.project.content.tracks.insert(index, Track()),
        "PCM_Source_CreateFromFile": open_source,
        "PCM_Source_GetSectionInfo": lambda source: (
            source.kind == "SECTION",
            float(source.offset),
            float(source.seconds),
            source.reverse,
        ),
        "SetMediaItemInfo_Value": _set,
        "SetMediaItemTakeInfo_Value": _set,
        "SetMediaItemTake_Source": set_source,
        "SetMediaTrackInfo_Value": _set,
        "TakeIsMIDI": lambda take: take.source.kind == "MIDI",
    }


def _midi(host):
    def create(track, start, end, in_beats):
        assert not in_beats
        beats = host.project.content.beats_at(end) - host.project.content.beats_at(start)
        item = Item(Take(Source("MIDI", seconds=beats)))
        item.values.update(D_POSITION=start, D_LENGTH=end - start)
        track.items.append(item)
        return item

    def get_chunk(item, _, undo):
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
        take.notes.append((start, end, channel, pitch, velocity))
        return True

    def get_note(take, index):
        start, end, *numbers = take.notes[index]
        return True, False, False, float(start), float(end), *numbers

    return {
        "CreateNewMIDIItemInProj": create,
        "GetItemStateChunk": get_chunk,
        "MIDI_CountEvts": lambda take: (1, len(take.notes), len(take.events), 0),
        "MIDI_GetNote": get_note,
        "MIDI_GetPPQPosFromProjTime": lambda *at: host.project.content.pulses_in(*at),
        "MIDI_GetProjTimeFromPPQPos": lambda *at: host.project.content.seconds_in(*at),
        "MIDI_InsertCC": lambda take, _, __, *event: take.events.append(event) or True,
        "MIDI_InsertNote": insert_note,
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

    return {
        "AddProjectMarker2": add_marker,
        "CountTempoTimeSigMarkers": lambda project: len(project.content.tempos),
        "DeleteTempoTimeSigMarker": lambda project, i: project.content.edit_tempo(i, None) or True,
        "EnumProjectMarkers2": get_marker,
        "GetSetTempoTimeSigMarkerFlag": tempo_flags,
        "GetTempoTimeSigMarker": get_tempo,
        "SetProjectMarkerByIndex2": set_marker,
        "SetTempoTimeSigMarker": set_tempo,
        "TimeMap2_timeToBeats": beats_in_bar,
        "TimeMap2_timeToQN": lambda project, seconds: float(project.content.beats_at(seconds)),
        "TimeMap_GetTimeSigAtTime": lambda project, seconds: project.content.tempo_at(seconds),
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
