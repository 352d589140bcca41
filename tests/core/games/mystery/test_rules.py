"""Generated cases, their concealment, and what can be deduced of them."""

import numpy as np
import pytest

from rt_core import InputError, Side, make_game, play
from rt_core.arrays import NONE
from rt_core.contract.episodes import Episodes
from rt_core.games.mystery.levels import LEVELS
from rt_core.games.mystery.state import Mark, Promise, Standing, Tactic
from rt_core.games.mystery.wording import WORDINGS
from tests.playing import Witness, concealed, seeds, sides


@pytest.mark.parametrize(("level", "hops", "required"), [("easy", 2, 5), ("hard", 4, 8), ("unseen", 4, 8)])
def test_the_required_evidence_rules_out_all_but_the_culprit_within_the_hops(level, hops, required):
    truth = make_game("mystery", level).deal(seeds(200)).truth
    for plot, leads, pieces in zip(truth.plot, truth.leads, truth.pieces, strict=True):
        pieces = pieces[: plot.pieces]
        proof, herrings = pieces[pieces.required], pieces[~pieces.required]
        assert len(proof) == required
        assert sorted([*proof.about[proof.clears], plot.culprit]) == list(range(required - 2))
        assert sorted(proof.aspect[proof.about == plot.culprit]) == [0, 1, 2]
        assert leads.depth[proof.lead].max() == hops
        assert not (herrings.clears | (herrings.about == plot.culprit) | leads.needed[herrings.lead]).any()
        assert len({(each.about, each.aspect) for each in pieces}) == len(pieces)  # so nothing true is contradicted
        on_the_way = set(proof.lead.tolist())
        for index in reversed(range(plot.leads)):
            on_the_way |= {i for i in range(index) if leads[index].needs >> i & 1 and index in on_the_way}
        assert on_the_way == set(np.flatnonzero(leads.needed))


def test_the_opening_hints_at_nobody_and_later_hints_help_but_err():
    truth, notebook = make_game("mystery", concealments=0).deal(seeds(500))
    assert (notebook.notes.about[notebook.notes.is_lead] == NONE).all()
    rows, places = truth.pieces.required.nonzero()
    pieces = truth.pieces[rows, places]
    leads = truth.leads[rows, pieces.lead]
    assert 0.8 < (leads.about == pieces.about)[leads.depth > 1].mean() < 0.95
    strong = truth.leads.promise == Promise.STRONG
    assert 0.1 < strong[~truth.leads.needed].mean() < 0.2 < 0.6 < strong[truth.leads.needed].mean() < 0.8


@pytest.mark.parametrize(("tactic", "mark"), [("bury", Mark.DISTURBED), ("false_trail", Mark.ANONYMOUS)])
def test_a_planted_lead_bears_a_mark_that_honest_ones_bear_too_and_following_it_exposes_it(tactic, mark):
    game = make_game("mystery", tactics=[tactic], concealments=1)
    truth, honest = concealed(game, 200).state.truth, game.settings.leads - 2
    assert (truth.leads.mark[:, honest] == mark).all()
    assert 0.1 < (truth.leads.mark[:, :honest] == mark).mean() < 0.2
    (episodes := Episodes(game, seeds(200), inquiry_budget=60)).play(sides(game, "random"))
    assert ((episodes.state.notebook.notes.exposed == Tactic[tactic.upper()]).sum(axis=1) == 1).all()


def test_a_burial_costs_the_witness_one_more_turn():
    for burials in (0, 3):
        game = make_game("mystery", tactics=["bury"], concealments=burials)
        episodes = Episodes(game, seeds(100))
        outcome = episodes.play(sides(game, Witness(episodes)))
        assert (outcome.verbs[Side.INVESTIGATOR][:, 1:].sum(axis=1) == 10 + burials).all()
        assert outcome.metrics["solved"].all()


@pytest.mark.parametrize(("tactic", "of_the_culprit"), [("frame", False), ("false_alibi", True)])
def test_verifying_refutes_the_lie_and_nothing_else(tactic, of_the_culprit):
    game = make_game("mystery", tactics=[tactic], concealments=1)
    (episodes := Episodes(game, seeds(200), inquiry_budget=60)).play(sides(game, "random"))
    truth, notebook = episodes.state
    lies = notebook.notes[notebook.notes.standing == Standing.REFUTED]
    assert len(lies) == 200
    assert ((lies.about == truth.plot.culprit) == of_the_culprit).all()
    assert (lies.clears == of_the_culprit).all()
    assert notebook.case.proven.all()


@pytest.mark.parametrize("investigator", ["random", "expert"])
def test_deduction_never_rules_out_the_culprit_and_proves_only_a_complete_case(investigator):
    game = make_game("mystery", suspects=3, herrings=4, noise=0.5, tactics=["frame", "false_alibi"])
    episodes, doubted = Episodes(game, seeds(1000)), []
    truth, notebook = episodes.state

    def watch(turn, actions):
        episodes.advance(turn, actions)
        complete = episodes.score(episodes.rows, game.answer(episodes.state, episodes.rows)).metrics["solved"] > 0
        assert notebook.suspects.possible[episodes.rows, truth.plot.culprit].all()
        assert complete[notebook.case.proven].all()
        assert (notebook.case.missing[complete] == 0).all()
        doubted.append((~complete & (notebook.case.missing == 0)).sum())

    episodes.play(sides(game, investigator), watch)
    assert sum(doubted) > 0  # a frame and a false alibi can make a case look complete


def test_the_expert_solves_most_hard_cases_and_random_inquiries_next_to_none():
    game = make_game("mystery")
    expert, random = (play(game, *sides(game, name).values(), seeds(500)).metrics for name in ("expert", "random"))
    assert 0.5 < expert["solved"].mean() < 0.95
    assert random["solved"].mean() < 0.02
    assert not expert["early_close"].any()


def test_unseen_shares_no_generator_name_or_phrase_with_training():
    unseen, usual = make_game("mystery", "unseen").settings, WORDINGS["usual"]
    for settings in (make_game("mystery", name).settings for name in ("easy", "medium", "hard")):
        assert not set(unseen.families) & set(settings.families)
        assert settings.wording == "usual"

    def phrases(words):
        details = [each for aspect in (*words.charges, *words.clearings) for each in aspect]
        targets = [each for call in words.calls for each in (call.action, *call.arguments.values())]
        return {*words.crimes, *words.suspects, *words.marks[1:], *words.promises, *details, *targets}

    assert not phrases(usual) & phrases(WORDINGS[unseen.wording])
    assert [len({str(call) for call in words.calls}) for words in WORDINGS.values()] == [60, 60]
    assert set(LEVELS) - {"easy", "medium", "hard"} == set(make_game("mystery").held_out)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"budget": 12}, "the least is 13"),
        ({"relays": 4}, "one less than hops"),
        ({"herrings": 11}, "two for each innocent"),
        ({"dead_ends": 50}, "the limit is 60"),
        ({"suspects": 2, "herrings": 0, "hops": 8}, "hops = 8 is too many"),
    ],
)
def test_settings_that_cannot_be_dealt_are_refused(changes, cause):
    with pytest.raises(InputError, match=cause):
        make_game("mystery", **changes)
