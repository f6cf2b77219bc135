import random
from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from vbgm.cue.plan import BarPlan, Closeness, PartPlan
from vbgm.models.tokens.columns import COLUMN, EMBEDDED, NAMES
from vbgm.models.tokens.grammar import may_close, next_places
from vbgm.models.tokens.stream import Stream, density_of, encode
from vbgm.models.tokens.vocabulary import BAND, Conditions, GridNote, Kind, Vocabulary
from vbgm.music.chords import Chord

VOCABULARY, STYLE = Vocabulary(BAND, ("pop",)), Conditions("pop", 120, minor=False)
bars = st.lists(
    st.builds(
        GridNote,
        st.integers(0, 15),
        st.integers(1, 5),
        st.integers(40, 80),
        st.integers(0, 20),
        st.integers(0, 4),
    ),
    min_size=1,
    max_size=8,
    unique_by=lambda note: note[:3],
).map(sorted)


def plan_for(notes, chord=0, reprise=None):
    parts = tuple(BAND[part].name for part in {note.part for note in notes})
    return BarPlan(16, density_of(notes), (chord, chord), parts, reprise=reprise)


def rows_of(plans, piece):
    return list(encode(VOCABULARY, STYLE, plans, piece))


def column(rows, name):
    return [row[COLUMN[name]] for row in rows]


@given(st.lists(bars, min_size=1, max_size=10))
def test_rows_hold_every_note_and_stay_within_their_tables(piece):
    rows = rows_of([plan_for(bar) for bar in piece], piece)
    decoded = []
    for row in rows:
        assert len(row) == len(NAMES)
        assert all(0 <= row[COLUMN[name]] < size for name, size in EMBEDDED.items())
        if row[COLUMN["kind"]] == Kind.BAR:
            decoded.append([])
        elif row[COLUMN["kind"]] == Kind.NOTE:
            decoded[-1].append(GridNote(*(row[COLUMN[name]] - 1 for name in GridNote._fields)))
    assert decoded == piece


@given(bars, bars)
def test_an_echo_foretells_a_bar_that_comes_back_from_any_distance(theme, other):
    piece = [theme, *[other] * 10, theme]
    plans = [*(plan_for(bar) for bar in piece[:-1]), plan_for(theme, reprise=0)]
    rows = rows_of(plans, piece)[:-1]
    last_bar = rows[max(i for i, kind in enumerate(column(rows, "kind")) if kind == Kind.BAR) :]
    assert column(last_bar[:-1], "echo4_kind") == column(last_bar[1:], "kind")
    assert column(last_bar[:-1], "echo4_pitch") == column(last_bar[1:], "pitch")


def test_an_echo_follows_the_chord_by_scale_steps():
    piece = [[GridNote(0, 1, 52, 3, 2)], [GridNote(0, 1, 53, 3, 2)]]
    rows = rows_of([plan_for(piece[0], 0), plan_for(piece[1], 14)], piece)
    # The third of C major, E, becomes the third of D minor, F.
    assert rows[-3][COLUMN["echo0_moved_pitch"]] - 1 == 53


@given(bars, bars, bars)
def test_no_row_depends_on_later_notes(first, second, other):
    plans = [plan_for(first), plan_for(second)]
    known = len(rows_of(plans, [first])) - 1
    rows = [rows_of(plans, [first, later])[:known] for later in (second, other)]
    assert rows[0] == rows[1]


def test_any_walk_through_the_grammar_meets_every_demand_exactly():
    rng = random.Random(0)
    for _ in range(500):
        ticks, parts = rng.choice([4, 8, 12, 16]), rng.sample(range(6), rng.randint(1, 6))
        required = {(rng.randrange(ticks), rng.choice(parts)) for _ in range(rng.randint(0, 4))}
        free = [parts[0], *(part for part in parts[1:] if rng.random() < 0.7)]
        density = rng.randint(max(len({tick for tick, _ in required}), 1), ticks)
        plan = BarPlan(ticks, density, (0, 0), tuple(BAND[part].name for part in parts))
        stream, mask = Stream(VOCABULARY, [STYLE], [plan]), sum(1 << part for part in free)
        stream.bar(density)
        while (places := next_places(stream, required, mask)) and not (
            may_close(stream, required, mask) and rng.random() < 0.5
        ):
            tick = rng.choice(list(places))
            stream.beat(tick, rng.choice(places[tick]), 1)
            stream.note(60, 0, 0)
        played = {(note.tick, note.part) for note in stream.notes(0)}
        assert density_of(stream.notes(0)) == density
        assert required <= played
        assert {part for _, part in played - required} <= set(free) <= {part for _, part in played}


def test_each_part_echoes_its_own_bar_and_counts_down_its_onsets():
    bass, lead = (
        [GridNote(t, p, base + t, 1, 2) for t in (0, 4)] for p, base in ((1, 40), (5, 70))
    )
    others = [note._replace(pitch=55) for note in bass + lead]
    piece = [sorted(bass + others[2:]), sorted(others[:2] + lead), sorted(bass + lead)]
    own = (PartPlan("bass", 2, 0, Closeness.EXACT), PartPlan("lead", 2, 1, Closeness.NEARLY))
    plans = [*map(plan_for, piece[:2]), replace(plan_for(piece[2]), part_plans=own)]
    beats = rows_of(plans, piece)[-9:-1:2]
    assert column(beats, "echo4_pitch") == [note.pitch + 1 for note in piece[2]]
    assert column(beats, "closeness") == [Closeness.EXACT, Closeness.NEARLY] * 2
    assert column(beats, "own_left") == [2, 2, 1, 1]


def test_a_gap_hears_the_bar_after_it_and_the_parts_that_are_given():
    bass, lead = GridNote(0, 1, 43, 1, 2), GridNote(0, 5, 72, 1, 2)
    piece = [[bass, lead, lead._replace(tick=3)], [bass._replace(pitch=45)]]
    plans = [plan_for(bar) for bar in piece]
    rows = encode(VOCABULARY, STYLE, plans, piece, given_parts=[1 << 5, 0], known={1: piece[1]})
    beat = dict(zip(NAMES, next(row for row in rows if row[0] == Kind.BEAT), strict=True))
    assert beat["echo5_pitch"] - 1 == 45
    assert (beat["is_given"], beat["sounding_low"], beat["given_soon"]) == (0, 1, 0b100)
    assert (beat["given_tick"] - 1, beat["given_part"] - 1) == (0, 5)


def test_in_six_eight_the_second_chord_comes_on_the_second_beat_with_its_quality_and_bass():
    notes = [GridNote(tick, 1, 43, 1, 2) for tick in (4, 6)]
    harmony = (Chord.parse("C"), Chord.parse("G7/B"))
    rows = rows_of([BarPlan(12, 2, (), ("bass",), harmony=harmony, metre="6/8")], [notes])
    beats = [row for row in rows if row[0] == Kind.BEAT]
    assert [column(beats, name) for name in ("chord", "quality", "bass_degree")] == [
        [0, 7],
        [0, 2],
        [0, 4],
    ]
