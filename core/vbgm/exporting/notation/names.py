"""What a staff is called, for its reader and for a notation program."""

from collections.abc import Sequence

from vbgm.cue.parts import CHIP_ROLES, title_of
from vbgm.cue.score import Track
from vbgm.styles.sounds import SOUNDS

# By a part's name, or by a word of a sound's.
_SHORT = {
    "lead": "Ld.",
    "strings": "Str.",
    "guitar": "Gtr.",
    "piano": "Pno.",
    "bass": "Bs.",
    "drums": "Dr.",
    "string": "Str.",
    "pizzicato": "Pizz.",
    "pad": "Pad",
    "organ": "Org.",
    "vibraphone": "Vib.",
    "marimba": "Mar.",
    "box": "M. box",
    "harp": "Hp.",
    "flute": "Fl.",
    "horn": "Hn.",
    "clavinet": "Clav.",
    "ukulele": "Uk.",
    "choir": "Ch.",
    "glockenspiel": "Glk.",
    "brass": "Br.",
}

# Each pitched sound's nearest among MusicXML's standard sounds, by which a program picks its own.
_STANDARD_SOUNDS = {
    "grand-piano": "keyboard.piano.grand",
    "felt-piano": "keyboard.piano.upright",
    "electric-piano": "keyboard.piano.electric",
    "organ": "keyboard.organ.drawbar",
    "nylon-guitar": "pluck.guitar.nylon-string",
    "steel-guitar": "pluck.guitar.acoustic",
    "clean-guitar": "pluck.guitar.electric",
    "driven-guitar": "pluck.guitar.electric",
    "electric-bass": "pluck.bass.electric",
    "upright-bass": "pluck.bass.acoustic",
    "synth-bass": "pluck.bass.synth",
    "sub-bass": "pluck.bass.synth",
    "string-section": "strings.group",
    "pizzicato": "strings.group",
    "warm-pad": "synth.pad.warm",
    "bright-pad": "synth.pad.polysynth",
    "glass-pad": "synth.pad.bowed",
    "dark-pad": "synth.pad.sweep",
    "vibraphone": "pitched-percussion.vibraphone",
    "marimba": "pitched-percussion.marimba",
    "music-box": "pitched-percussion.music-box",
    "harp": "pluck.harp",
    "flute": "wind.flutes.flute",
    "soft-horn": "brass.french-horn",
    "synth-pluck": "synth.tone.sawtooth",
    "square-lead": "synth.tone.square",
    "saw-lead": "synth.tone.sawtooth",
    "clavinet": "keyboard.clavichord.synth",
    "muted-guitar": "pluck.guitar.electric",
    "ukulele": "pluck.ukulele",
    "slap-bass": "pluck.bass.electric",
    "808-bass": "pluck.bass.synth",
    "short-strings": "strings.group",
    "choir": "voice.aa",
    "glockenspiel": "pitched-percussion.glockenspiel",
    "brass-section": "brass.group",
    "low-brass": "brass.trombone",
    "pulse-50": "synth.tone.square",
    "pulse-25": "synth.tone.square",
    "pulse-12": "synth.tone.square",
    "triangle": "pluck.bass.synth",
}


def standard_sound(track: Track) -> str:
    """What plays a part, as MusicXML's ``instrument-sound`` names it."""
    return "drum.group.set" if track.percussive else _STANDARD_SOUNDS[track.sound]


def staff_name(track: Track) -> str:
    """The instrument that plays, and its part where that does not go without saying."""
    title, part = SOUNDS[track.sound].title, track.name
    if track.percussive:
        # MuseScore 4 takes a part for a kit only by this word. Otherwise it is its first drum.
        title = f"{title.removesuffix(' kit')} drumkit"
    if part == "drums" or {part, part.removesuffix("s")} & {*title.lower().split()}:
        return title
    return f"{title} ({title_of(part) if part in CHIP_ROLES else part})"


def short_name(track: Track, band: Sequence[Track]) -> str:
    """The instrument's, with its part's where another staff has that instrument too."""
    own, part = _short_instrument(track), _SHORT.get(track.name, title_of(track.name))
    shared = sum(_short_instrument(other) == own for other in band) > 1
    return f"{part} {own}" if shared and own != part else own


def _short_instrument(track: Track) -> str:
    """A part that changes instrument goes by its own name."""
    words = [] if track.sound_changes else track.sound.split("-")
    return next((_SHORT[w] for w in (*words, track.name) if w in _SHORT), title_of(track.name))
