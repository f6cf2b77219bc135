"""The voices of a drum machine, by General MIDI pitch. They are designed, not measured."""

from vbgm.audio.kits.drum import Drum, Mode, Noise, band, burst


def kick(hz: float, decay_seconds: float) -> Drum:
    """A falling sine, driven so that small loudspeakers can play it, with a click."""
    click = Noise(band(900, 3500, 12), burst(-15, 0.004))
    return Drum([Mode(hz, 0, decay_seconds)], [click], glide=(3.6, 0.016), drive=1.6)


def snare(hz: float, decay_seconds: float) -> Drum:
    """Two tones for the shell, and noise for the crack and the wires."""
    crack = Noise(band(700, 3000, 9), burst(-10, 0.018))
    wires = Noise(band(1800, 7000, 12), burst(-11, decay_seconds))
    shell = [Mode(hz, 0, 0.05), Mode(hz * 1.78, -8, 0.03)]
    return Drum(shell, [crack, wires], glide=(1.5, 0.01), drive=1.2)


def tom(hz: float) -> Drum:
    """A falling sine with one overtone, and a little stick."""
    modes = [Mode(hz, 0, 1.7 / hz**0.5), Mode(hz * 1.6, -14, 0.06)]
    return Drum(modes, [Noise(band(400, 3000, 12), burst(-22, 0.015))], glide=(1.55, 0.04))


def metal(low_hz: float, decay_seconds: float, rise_seconds: float = 0.0005) -> Drum:
    """A hi-hat or a cymbal: a bright strike, and a wash that loses its top as it rings."""
    strike = Noise(band(low_hz * 1.2, 12_000), burst(0, decay_seconds / 3, rise_seconds))
    wash = Noise(band(low_hz, 9000), burst(-3, decay_seconds, rise_seconds))
    return Drum(noises=[strike, wash], grain_db=6)


def clap() -> Drum:
    """Several hands that just miss each other, and the room after them."""
    hands = [(0, -6), (0.0005, 0), (0.008, -16), (0.009, 0), (0.018, -16), (0.019, 2), (0.11, -60)]
    room = Noise(band(1000, 4000, 12), burst(-10, 0.06, 0.02))
    return Drum(noises=[Noise(band(900, 2200, 12), hands), room])


def block(hz: float, decay_seconds: float, overtone: float = 2.7) -> Drum:
    """Two tones and a tick: a rim, a clave, a bell or a hand drum."""
    modes = [Mode(hz, 0, decay_seconds), Mode(hz * overtone, -5, decay_seconds / 2)]
    return Drum(modes, [Noise(band(2 * hz, 6000), burst(-16, 0.003))], drive=1.2)


def shaker(low_hz: float, rise_seconds: float) -> Drum:
    """Noise that swells before it falls."""
    return Drum(noises=[Noise(band(low_hz, 10_000), burst(0, 0.022, rise_seconds))])


def gated_room(level_db: float, seconds: float) -> Noise:
    """A reverb that hardly decays, until a gate cuts it off."""
    falls = [(0, -20), (0.012, 0), (seconds, -5), (seconds + 0.03, -60)]
    return Noise(band(350, 5000, 8), [(at, level_db + db) for at, db in falls])


def whistle(hz: float, seconds: float) -> Drum:
    """A narrow band of noise, which flutters as a pea does, held and then let go."""
    breath = [(0, -20), (0.01, 0), (seconds, -2), (seconds + 0.08, -60)]
    return Drum(noises=[Noise(band(hz * 0.99, hz * 1.01, 300), breath)])


VOICES = {
    35: kick(46, 0.15),
    36: kick(52, 0.1),
    37: block(460, 0.014, 3.7),
    38: snare(185, 0.065),
    39: clap(),
    40: snare(215, 0.05),
    41: tom(73),
    42: metal(6500, 0.024),
    43: tom(87),
    44: metal(5500, 0.02, 0.005),
    45: tom(104),
    46: metal(6000, 0.17),
    47: tom(123),
    48: tom(147),
    49: metal(3200, 0.55, 0.004),
    50: tom(175),
    51: metal(4800, 0.4),
    56: block(545, 0.07, 1.48),
    57: metal(2700, 0.6, 0.004),
    59: metal(4200, 0.45),
    62: block(370, 0.03, 1.6),
    63: block(310, 0.07, 2),
    64: block(210, 0.09, 2),
    75: block(2450, 0.014),
}
