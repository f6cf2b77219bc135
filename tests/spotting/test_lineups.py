from statistics import fmean

import pytest

from listening import part_bars
from vbgm import pipeline
from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import Brief
from vbgm.lab.evaluation.pieces import cue_piece
from vbgm.models.tokens.stream import density_of
from vbgm.spotting.spot import direct
from vbgm.styles.style import genres, style_of


def lineups(model, **options):
    brief = pipeline.resolve_brief(Brief(**options))[0]
    return {direct(Analysis(20), brief, model, seed=n).scenes[0].instruments for n in range(40)}


@pytest.mark.parametrize("genre", sorted(set(genres()) - {"solo-piano"}))
def test_every_lineup_has_a_tune_and_the_genres_foundation(model, genre):
    for lineup in lineups(model, genre=genre):
        assert {"lead", *style_of(genre).foundation} <= set(lineup)


def test_takes_differ_in_their_lineup_unless_the_user_names_it(model):
    assert len(lineups(model, genre="rock")) > 2
    assert lineups(model, genre="rock", instruments=("bass", "piano")) == {("bass", "piano")}


def test_a_part_whose_sound_was_chosen_is_in_the_lineup(model):
    chosen = ("strings=warm-pad",)
    assert all("strings" in each for each in lineups(model, genre="rock", sounds=chosen))


def test_cinematic_has_drums_only_where_it_drives(model):
    assert not any("drums" in each for each in lineups(model, genre="cinematic", mood="sad"))
    assert all("drums" in each for each in lineups(model, genre="cinematic", mood="epic"))


def test_underscore_holds_its_figures():
    steady = []
    for seed in range(6):
        cue = pipeline.score(Analysis(50), Brief(genre="cinematic", seed=seed))
        for role in {*cue.sheet.instruments} - {"lead"}:
            rhythms = [{tick for tick, _ in bar} for bar in part_bars(cue, role) if bar]
            steady += [rhythm in rhythms[:at] for at, rhythm in enumerate(rhythms)][2:]
    assert fmean(steady) > 0.55


def test_the_calmest_music_stays_sparse(model):
    cue = pipeline.score(Analysis(30), Brief(genre="solo-piano", intensity=0, seed=0))
    assert max(map(density_of, cue_piece(cue, model.vocabulary).bars)) <= 4


@pytest.mark.parametrize("seed", range(4))
def test_the_foundation_never_drops_out_where_the_music_drives(seed):
    cue = pipeline.score(Analysis(50), Brief(genre="pop", intensity=0.9, seed=seed))
    assert all({*style_of("pop").foundation} <= {*plan.parts} for plan in cue.sheet.bars[2:])
    for plan, drums in list(zip(cue.sheet.bars, part_bars(cue, "drums"), strict=True))[2:-1]:
        assert len({tick for tick, _ in drums}) >= plan.ticks // 4


def test_a_genre_takes_a_mood_of_its_own_unless_the_user_names_one(model):
    def mood(**options):
        brief = pipeline.resolve_brief(Brief(genre="trailer", **options))[0]
        return direct(Analysis(20), brief, model, seed=0).scenes[0].mood

    assert (mood(), mood(mood="happy")) == ("epic", "happy")
