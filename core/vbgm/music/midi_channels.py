"""What a synthesiser makes of channel messages: notes, and the instrument that plays each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from vbgm.music.midi_events import CONTROL, NOTE_OFF, NOTE_ON, PROGRAM, SYSEX, Events, Ints
from vbgm.music.notes import DRUM_CHANNEL

_BANK, _PORT = 0, 0x21
# Roland's "use for rhythm part" counts parts from the drum channel; Yamaha's "part mode" does not.
_GS_DRUMS = re.compile(rb"\x41.\x42\x12\x40([\x10-\x1f])\x15(.)", re.DOTALL)
_GS_CHANNELS = (9, *range(9), *range(10, 16))
_XG_DRUMS = re.compile(rb"\x43.\x4c\x08([\x00-\x0f])\x07(.)", re.DOTALL)
_XG_ON = re.compile(rb"\x43.\x4c\x00\x00\x7e", re.DOTALL)
# Outside XG, bank 127 holds the MT-32's pitched sounds.
_GM2_DRUM_BANKS, _XG_DRUM_BANKS = (120,), (120, 126, 127)
# A note that is never released lasts a bar, or until the last of the others stops.
_UNRELEASED_BEATS = 4


@dataclass(frozen=True)
class Player:
    """One track's notes on one channel and program."""

    track: int
    channel: int
    program: int
    is_drum: bool
    note_ons: Ints
    """Places in the events, as `controls` are."""
    end_times: Ints
    controls: Ints


def players(events: Events) -> Iterator[Player]:
    """In the order of their tracks and channels."""
    ons, ends = _notes(events)
    ports = np.zeros(events.track_count, np.int64)
    for meta in events.metas:
        if meta.kind == _PORT and meta.data:
            ports[meta.track] = meta.data[0]
    lanes = events.track * 16 + events.channel
    wires = ports[events.track] * 16 + events.channel
    on_lanes = lanes[ons]
    playing = np.unique(on_lanes)
    settings = np.flatnonzero((events.kind == CONTROL) | (events.kind == PROGRAM))
    settings = settings[events.time[settings].argsort(kind="stable")]
    setting_lanes, setting_wires = lanes[settings], wires[settings]
    # A track with no notes on a channel sets it up for the others. One with notes speaks only for
    # itself, as DAWs put every track on channel 1.
    shared = ~np.isin(setting_lanes, playing)
    is_program = events.kind[settings] == PROGRAM
    drum_channels, drum_banks = _drum_setup(events)
    for lane in playing.tolist():
        here = np.flatnonzero(on_lanes == lane)
        wired = setting_wires == wires[ons[here[0]]]
        heard = wired & (shared | (setting_lanes == lane))
        controls, changes = settings[heard & ~is_program], settings[heard & is_program]
        if not len(changes):
            changes = settings[wired & is_program]
        onsets = events.time[ons[here]]
        programs = np.append(0, events.first[changes])[
            events.time[changes].searchsorted(onsets, "right")
        ]
        banks = controls[events.first[controls] == _BANK]
        for program in dict.fromkeys(programs.tolist()):
            own = here[programs == program]
            bank = events.second[banks[events.time[banks] <= events.time[ons[own[0]]]]][-1:]
            is_drum = lane % 16 in drum_channels or any(b in drum_banks for b in bank.tolist())
            yield Player(lane // 16, lane % 16, program, is_drum, ons[own], ends[own], controls)


def _drum_setup(events: Events) -> tuple[set[int], tuple[int, ...]]:
    """The channels that play drums, and the banks that would make any other do so."""
    channels, extended = {DRUM_CHANNEL}, False
    for data in (meta.data for meta in events.metas if meta.kind == SYSEX):
        extended |= bool(_XG_ON.match(data))
        if found := _GS_DRUMS.match(data) or _XG_DRUMS.match(data):
            channel = _GS_CHANNELS[found[1][0] % 16] if found.re is _GS_DRUMS else found[1][0]
            (channels.add if found[2][0] else channels.discard)(channel)
    return channels, _XG_DRUM_BANKS if extended else _GM2_DRUM_BANKS


def _notes(events: Events) -> tuple[Ints, Ints]:
    """Each note-on's place in the events, in order, and the time at which it is released.

    Where every note of a key is released, the first struck is the first released, which gives a
    DAW's overlapping notes back. Elsewhere a note lasts until its key's next event.
    """
    places = np.flatnonzero((events.kind == NOTE_ON) | (events.kind == NOTE_OFF))
    if not len(places):
        return places, places
    keys = (events.track[places] * 16 + events.channel[places]) * 128 + events.first[places]
    order = keys.argsort(kind="stable")
    places, keys = places[order], keys[order]
    times = events.time[places]
    struck = (events.kind[places] == NOTE_ON) & (events.second[places] > 0)
    firsts = np.flatnonzero(np.diff(keys, prepend=-1))
    counts = np.diff(firsts, append=len(keys))
    lasts = firsts + counts - 1
    steps = np.where(struck, 1, -1)
    held = steps.cumsum()
    held -= np.repeat((held - steps)[firsts], counts)
    paired = np.repeat((np.minimum.reduceat(held, firsts) >= 0) & (held[lasts] == 0), counts)

    # Events at a note's own time belong to the note before, whichever was written first.
    moments = np.flatnonzero(np.diff(keys, prepend=-1) | np.diff(times, prepend=-1))
    following = np.append(moments[1:], len(keys))
    following = np.repeat(following, following - moments)
    ends = np.where(
        following <= np.repeat(lasts, counts),
        np.append(times, 0)[following],
        np.minimum(times + _UNRELEASED_BEATS * events.division, times.max()),
    )
    ends[paired & struck] = times[paired & ~struck]
    order = places[struck].argsort()
    return places[struck][order], ends[struck][order]
