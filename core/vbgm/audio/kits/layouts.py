"""The kits: which drum each General MIDI pitch plays, how loud, and where.

The composer writes a band's patterns for all of them, so a pitch is a role (the backbeat, the time
keeper) that each kit fills in its own way.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from vbgm.audio.kits import machine
from vbgm.audio.kits.drum import Drum, Noise, band, burst
from vbgm.audio.kits.measured import measured_drums

Drums = dict[int, Drum]

KICKS, TOMS, HATS = (35, 36), (41, 43, 45, 47, 48, 50), (42, 44, 46)
CRASHES, RIDES = (49, 52, 55, 57), (51, 53, 59)


@dataclass(frozen=True)
class KitPiece:
    """A drum in its place in a kit."""

    drum: Drum
    level_db: float
    """Its RMS level over its first moments, at the player's reference velocity."""
    pan: float
    """From -1 on the left to 1 on the right."""
    width: float
    """How little of its noise the two sides share: none of it at 1."""


# Each pitch's measured drum, level against the kick, pan and width, as the audience faces a kit.
# The levels are the SoundFont's own, with the snare and toms brought up as on a record, and the
# cymbals taken down, since their wash covers the band and the consonants of any speech.
_STAGE = {
    35: ("jazz-kick", 0, 0, 0), 36: ("kick", 0, 0, 0),
    37: ("side-stick", -12, 0.05, 0.3), 38: ("room-snare", -3.5, 0, 0.4),
    39: ("clap", -9, 0, 0.6), 40: ("tight-snare", -4.5, 0, 0.4),
    41: ("floor-tom", -3, -0.45, 0.3), 43: ("floor-tom", -3, -0.35, 0.3),
    45: ("low-tom", -3.5, -0.18, 0.3), 47: ("low-tom", -4, 0, 0.3),
    48: ("high-tom", -4, 0.18, 0.3), 50: ("high-tom", -4.5, 0.35, 0.3),
    42: ("closed-hat", -22, 0.28, 0.4), 44: ("pedal-hat", -24, 0.28, 0.4),
    46: ("open-hat", -20, 0.28, 0.5), 49: ("crash", -14, 0.3, 0.8),
    57: ("dark-crash", -14, -0.3, 0.8), 52: ("china", -15, -0.45, 0.7),
    55: ("splash", -16, 0.15, 0.7), 51: ("ride", -22, -0.3, 0.6),
    53: ("ride-bell", -21, -0.3, 0.6), 59: ("bright-ride", -22, -0.35, 0.6),
    54: ("tambourine", -18, -0.35, 0.5), 56: ("cowbell", -14, -0.2, 0.3),
    58: ("vibraslap", -16, 0.4, 0.6), 60: ("high-bongo", -11, 0.45, 0.3),
    61: ("low-bongo", -10, 0.35, 0.3), 62: ("muted-conga", -12, -0.3, 0.3),
    63: ("high-conga", -9, -0.3, 0.3), 64: ("low-conga", -8, -0.4, 0.3),
    65: ("high-timbale", -9, 0.25, 0.4), 66: ("low-timbale", -9, 0.15, 0.4),
    67: ("high-agogo", -17, -0.45, 0.3), 68: ("low-agogo", -17, -0.4, 0.3),
    69: ("", -21, -0.4, 0.5), 70: ("", -22, -0.3, 0.5),
    71: ("", -20, 0.3, 0.2), 72: ("", -20, 0.3, 0.2),
    73: ("short-guiro", -17, 0.45, 0.3), 74: ("long-guiro", -18, 0.45, 0.3),
    75: ("claves", -15, 0.25, 0.3), 76: ("high-block", -14, 0.4, 0.3),
    77: ("low-block", -13, 0.35, 0.3), 78: ("high-cuica", -15, -0.35, 0.3),
    79: ("low-cuica", -14, -0.35, 0.3), 80: ("triangle", -24, -0.45, 0.3),
    81: ("triangle", -21, -0.45, 0.3),
}  # fmt: skip


def _acoustic() -> Drums:
    """A studio kit, close-miked and a little damped."""
    real = measured_drums()
    drums = {pitch: real[name] for pitch, (name, *_) in _STAGE.items() if name}
    for pitch, semitones in zip(TOMS, (-3, -0.5, 2, 4.5, 2.5, 5), strict=True):
        drums[pitch] = drums[pitch].cleaned(0.15).damped(0.7).tuned(semitones)
    for pitch in KICKS:
        drums[pitch] = drums[pitch].equalised([(30, -9), (50, 0), (150, 0), (400, -3), (3000, 3)])
    for pitch in HATS:
        drums[pitch] = drums[pitch].equalised([(150, -15), (900, 0)])
    triangle = real["triangle"].cleaned(0.05)
    return drums | {
        38: drums[38].equalised([(300, 0), (3000, 6)]),
        40: drums[40].equalised([(300, 0), (3000, 3)]),
        42: drums[42].damped(0.15),
        46: drums[46].damped(0.45),
        # The real shakers peak after the beat, since a player starts them early.
        69: machine.shaker(4500, 0.014),
        70: machine.shaker(5500, 0.008),
        71: machine.whistle(2400, 0.1),
        72: machine.whistle(2100, 0.35),
        80: triangle.damped(0.04),
        81: triangle,
    }


def _brushed() -> Drums:
    """Wire brushes on a small kit. The hi-hat's time is kept on the snare's head instead."""
    real, drums = measured_drums(), _acoustic()
    for pitch in TOMS:
        wires = Noise(band(1500, 6000, 9), burst(-29, 0.04, 0.004))
        drums[pitch] = drums[pitch].equalised([(250, 0), (2000, -14)]).with_noise(wires).tuned(2)
    for pitch in CRASHES + RIDES:
        drums[pitch] = drums[pitch].equalised([(300, -9), (4000, 0), (14_000, -5)])
    kick = real["jazz-kick"].equalised([(30, -9), (55, 0), (200, 0), (2500, -14)])
    light = [(200, -20), (2000, 0)]
    return drums | {
        35: kick,
        36: kick.tuned(1.5),
        38: real["brush-tap"],
        39: real["brush-slap"].tuned(1.5),
        40: real["brush-slap"],
        42: real["brush-swirl"].equalised(light).damped(0.05),
        46: real["brush-swirl"].equalised(light).damped(0.5),
    }


def _electronic() -> Drums:
    """An analogue drum machine, with real percussion where such machines have no voice."""
    return _acoustic() | machine.VOICES


def _dusty() -> Drums:
    """A dead kit off an old record: slowed down, saturated, and with little top."""
    real = measured_drums()
    drums = _acoustic() | {38: real["snare"].tuned(2), 40: real["room-snare"].damped(0.1)}
    worn = [(35, -9), (60, 0), (250, 0), (1500, 2), (5000, 0), (9000, -8), (15_000, -28)]
    return {
        pitch: replace(drum.tuned(-1.5).damped(0.6).equalised(worn), drive=1.5 * (pitch < 42))
        for pitch, drum in drums.items()
    }


def _orchestral() -> Drums:
    """A film orchestra's section: big drums, shakers for the hi-hat, and suspended cymbals."""
    real, drums = measured_drums(), _acoustic()
    # Left open, a gran cassa would blur a pattern that was written for a kick drum.
    cassa = real["gran-cassa"].equalised([(30, -9), (50, 0), (90, 0), (180, -6)])
    for pitch, semitones in zip(TOMS, (-4, -2, 0, 2, -0.5, 1.5), strict=True):
        hall = Noise(band(70, 350, 12), burst(-27, 0.22, 0.01))
        tom = real[_STAGE[pitch][0]].cleaned(0.3).tuned(semitones)
        drums[pitch] = tom.equalised([(35, -9), (60, 0), (600, 0), (4000, -9)]).with_noise(hall)
    soft = [(5000, 0), (14_000, -10)]
    suspended = real["dark-crash"].equalised([(200, -6), (600, 0), (3000, 0), (12_000, -10)])
    return drums | {
        35: cassa.damped(0.6),
        36: cassa.damped(0.35).tuned(1.5),
        38: real["concert-snare"],
        39: real["concert-snare"].tuned(2).damped(0.08),
        40: real["concert-snare"].tuned(-2),
        42: machine.shaker(3500, 0.01).equalised(soft),
        44: real["side-stick"].tuned(5).damped(0.03),
        46: real["tambourine"].tuned(-2).equalised(soft),
        49: suspended,
        51: drums[51].equalised(soft).tuned(-1),
        52: suspended.tuned(-7),
        53: drums[81],
        55: suspended.tuned(3).damped(0.6),
        56: real["low-block"].tuned(-3),
        57: real["clash-cymbals"],
        59: drums[59].equalised(soft),
    }


def _trailer() -> Drums:
    """The orchestra's section made larger: toms tuned down to taikos, with sticks that cut."""
    drums = _orchestral()
    stick = Noise(band(900, 5000, 9), burst(-23, 0.012))
    for pitch in TOMS:
        drums[pitch] = replace(drums[pitch].tuned(-2).damped(0.4).with_noise(stick), drive=1.3)
    for pitch in KICKS:
        drums[pitch] = replace(drums[pitch].with_noise(stick), drive=1.4)
    return drums | {49: drums[57], 38: drums[40].with_noise(machine.gated_room(-26, 0.3))}


def _eight_o_eight() -> Drums:
    """A hip-hop producer's machine: a short kick that leaves room for the bass, and a hard top."""
    snare = machine.snare(200, 0.05)
    return _electronic() | {
        36: replace(machine.kick(58, 0.07), drive=2.4),
        38: replace(snare, noises=[*snare.noises, *machine.clap().equalised([(1, -8)]).noises]),
        42: machine.metal(6000, 0.016),
    }


def _gated() -> Drums:
    """A machine of the 1980s: its snare and toms are in a huge room that is suddenly shut off."""
    drums, real = _electronic(), measured_drums()
    for pitch in TOMS:
        drums[pitch] = drums[pitch].with_noise(machine.gated_room(-25, 0.22))
    return drums | {
        38: machine.snare(165, 0.07).with_noise(machine.gated_room(-15, 0.26)),
        39: drums[39].with_noise(machine.gated_room(-12, 0.2)),
        42: real["closed-hat"].equalised([(1000, -24), (5000, 0)]).damped(0.08),
    }


# Each kit's drums, the level that puts a plain rock beat at -24 LUFS, and its changes of balance.
_KITS: dict[str, tuple[Callable[[], Drums], float, dict[int, float]]] = {
    "acoustic-kit": (_acoustic, -18, {}),
    "brushed-kit": (_brushed, -17.2, {38: -2, 40: -1, 42: 2, 46: -1} | dict.fromkeys(CRASHES, -3)),
    "electronic-kit": (_electronic, -16.8, {38: -2, 40: -2} | dict.fromkeys(HATS + RIDES, -1)),
    "dusty-kit": (_dusty, -18, dict.fromkeys(CRASHES, -2)),
    "orchestral-kit": (_orchestral, -17.5, {38: -2, 40: -2} | dict.fromkeys(HATS + RIDES, -3)),
    "trailer-kit": (_trailer, -17.5, {38: -2, 40: -2} | dict.fromkeys(HATS + RIDES, -3)),
    "808-kit": (_eight_o_eight, -17.5, {38: -1} | dict.fromkeys(HATS, 2)),
    "gated-kit": (_gated, -17, {}),
}


def kit_pieces(sound_name: str) -> dict[int, KitPiece]:
    """A kit's pieces, by pitch."""
    make_drums, kit_db, changes_db = _KITS[sound_name]
    drums = make_drums()
    return {
        pitch: KitPiece(drums[pitch], kit_db + level_db + changes_db.get(pitch, 0), pan, width)
        for pitch, (_, level_db, pan, width) in _STAGE.items()
    }
