"""Figures that go round under a whole theme: ostinati, pedals, arpeggios and short chords."""

from collections.abc import Sequence

from vbgm.composer.accents import PLAIN_VELOCITY
from vbgm.composer.bar_notes import BarNote, scale_of, stepped
from vbgm.composer.figures.chords import RUNGS, TRIES, Figure
from vbgm.composer.figures.sampler import FigureRequest, FigureSampler
from vbgm.composer.rhythms import Rhythm
from vbgm.composer.settings import Setting
from vbgm.composer.voicing import nearest_tone
from vbgm.cue.plan import BarPlan
from vbgm.music.chords import Chord
from vbgm.music.harmony import home_tonic
from vbgm.music.metre import METRES

# A drone moves up to this many semitones further, to be on the root.
_OFF_ROOT_COST = 1.5


def choose_ostinato(sampler: FigureSampler, name: str, setting: Setting, rhythm: Rhythm) -> Figure:
    """The lowest rung, over and over, with a line of the model's on the accents."""
    half = METRES[setting.bar.grouping].ticks // 2

    def rungs(tick: int, notes: Sequence[BarNote]) -> Sequence[int]:
        line = [note.pitch for note in notes if note.tick in rhythm.accents][-2:]
        moved = [pitch for pitch in RUNGS[1:] if line != [pitch, pitch]]
        return moved if tick in rhythm.accents else RUNGS[:1]

    def cost(notes: Figure) -> float:
        line = {note.tick: note.pitch for note in notes if note.tick in rhythm.accents}
        # It is easier to follow if its second half starts as the first does.
        unlike = sum(line.get(tick + half, pitch) != pitch for tick, pitch in line.items())
        return 2 * len({*RUNGS[1:3]} - {*line.values()}) + max(unlike - 1, 0)

    request = FigureRequest(name, rhythm.density, rhythm.grid, rhythm.required, rungs)
    best = sampler.best(request, setting, cost, TRIES)[0]
    return weighted([note._replace(pitch=RUNGS.index(note.pitch)) for note in best], rhythm)


def choose_strokes(
    sampler: FigureSampler, name: str, setting: Setting, rhythm: Rhythm
) -> list[Figure]:
    """Two ways to play whole chords in a style's rhythm."""
    request = FigureRequest(name, rhythm.density, rhythm.grid, rhythm.required, lambda *_: RUNGS)
    return [weighted(sampler.sample(request, setting), rhythm) for _ in "ab"]


def weighted(notes: Sequence[BarNote], rhythm: Rhythm) -> list[BarNote]:
    """Loud on the rhythm's accents, and soft between."""
    return [
        note._replace(velocity=PLAIN_VELOCITY + (1 if note.tick in rhythm.accents else -1))
        for note in notes
    ]


def twice_as_fast(figure: Figure, ticks: int) -> Figure:
    """A figure in eighths, played twice in its bar."""
    return [n._replace(tick=at + n.tick // 2) for at in (0, ticks // 2) for n in figure]


def on_a_drone(chord: Chord, lowest: int, ceiling: int, before: int) -> tuple[int, ...]:
    """An ostinato's rungs: a note of the chord near the last drone, and the three above it."""
    triad = chord.tones[:3]
    drones = (pitch for pitch in range(lowest, lowest + 10) if pitch % 12 in triad)
    drone = min(drones, key=lambda p: abs(p - before) + _OFF_ROOT_COST * (p % 12 != chord.root))
    rungs = [stepped(drone, steps, triad) for steps in (1, 2, 3)]
    rungs[2] = rungs[2] if rungs[2] <= ceiling else rungs[1]
    return drone, *(pitch if pitch <= ceiling else pitch - 12 for pitch in rungs)


def pedal_notes(chord: Chord, lowest: int, *, minor: bool) -> tuple[int, ...]:
    """A pedal figure's rungs: the tonic and the note above it, over two of the chord's notes.

    Those two stay as long as the chord lets them, which takes the upper one as its sixth or ninth.
    """
    tonic, triad = lowest + (home_tonic(minor=minor) - lowest) % 12, chord.tones[:3]
    held, top = nearest_tone(tonic, triad), tonic + 2
    colours = {*triad, (chord.root + 2) % 12, (chord.root + 9) % 12} & scale_of(chord)
    if top % 12 not in colours or top - held < 2 or (top + 1) % 12 in triad:
        top = stepped(held, 1, triad)
    return stepped(held, -2, triad), stepped(held, -1, triad), held, top


def short_chords(figure: Figure, plan: BarPlan, voicings: Sequence[Sequence[int]]) -> list[BarNote]:
    """A whole chord on each of the figure's notes, let go at once."""
    return [
        BarNote(note.tick, pitch, 1, note.velocity)
        for note in figure
        for pitch in voicings[sum(note.tick >= tick for tick in plan.chord_ticks[1:])]
    ]
