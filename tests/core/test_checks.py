"""Each check passes on a fair game, and fails on one that is broken for the purpose."""

from dataclasses import replace

import numpy as np
import pytest

from rt_core import Field, Form, Scorecard, Side, State, Verdict, make_game, stops, uniforms
from rt_core.checks import CHECKS, run_checks
from rt_league.evaluation import fairness
from tests.relay import BOXES, Close, Halver, Relay, Seeking, SeekingText, Truth, Weigh

INVESTIGATOR = Side.INVESTIGATOR
SEVERAL = {"layout": replace(Seeking.layout, fields=(Field("box", Form.SUBSET),))}


def broken(view=None, text=None, expert=None, **members):
    """Relay, with some of its own members replaced, or some of the investigator's view, text or expert."""

    def init(self, settings):
        Relay.__init__(self, settings)
        self.views[INVESTIGATOR] = type("View", (Seeking,), {"game": self, **(view or {})})(BOXES, BOXES - 1)
        self.texts[INVESTIGATOR] = type("Text", (SeekingText,), {"game": self, **(text or {})})()
        self.scripts[INVESTIGATOR]["expert"] = type("Expert", (Halver,), expert or {})()

    return type("Broken", (Relay,), {"__init__": init, "__module__": __name__, **members}).at("hard")


def deal_and_remember(self, seeds):
    self.state = Relay.deal(self, seeds)
    return self.state


def deal_by_place_in_batch(self, seeds):
    return State(Truth(np.arange(len(seeds)) % BOXES), Relay.deal(self, seeds).notebook)


def deal_often_into_the_third_box(self, seeds):
    truth, notebook = Relay.deal(self, seeds)
    truth.coin[uniforms(seeds, 2)[:, 1] < 0.15] = 2
    return State(truth, notebook)


def deal_with_the_answer_noted(self, seeds):
    truth, notebook = Relay.deal(self, seeds)
    notebook.possible[:] = np.arange(BOXES) == truth.coin[:, None]
    return State(truth, notebook)


def observe_a_tell(self, known, movers, seen):
    """The expert ignores it, and a network does not."""
    Seeking.observe(self, known, movers, seen)
    seen.features[: len(movers.rows), :, 2] = np.arange(BOXES) == self.game.state.truth.coin[movers.rows, None]


def observe_the_truth(self, known, movers, seen):
    Seeking.observe(self, known, movers, seen)
    seen.summary[: len(movers.rows), 0] = self.game.state.truth.coin[movers.rows]


def step_and_note_too_much(self, state, side, movers, actions, points):
    Relay.step(self, state, side, movers, actions, points)
    if side is INVESTIGATOR:
        state.notebook.jammed[movers.rows, state.truth.coin[movers.rows]] = True


def step_and_pay(self, state, side, movers, actions, points):
    Relay.step(self, state, side, movers, actions, points)
    points[movers.rows] += 0.1 * (side is INVESTIGATOR)


def step_and_pay_for_news(self, state, side, movers, actions, points):
    before = state.notebook.possible[movers.rows].sum(axis=1)
    Relay.step(self, state, side, movers, actions, points)
    points[movers.rows, 0] += before - state.notebook.possible[movers.rows].sum(axis=1)


def step_and_show_all(self, state, side, movers, actions, points):
    if side is INVESTIGATOR:
        state.notebook.possible[movers.rows] = np.arange(BOXES) == state.truth.coin[movers.rows, None]


def close_with_a_telling_number(self, known, row, verdict):
    box = int(verdict["box"].argmax())
    return [Close(box=100 + box if box == self.game.state.truth.coin[row] else box)]


def brief_with_a_telling_word(self, known, row):
    return f"A {'shiny' if self.game.state.truth.coin[row] < 2 else 'dull'} coin is hidden."


def brief_with_a_telling_remark(self, known, row):
    coin, noise = self.game.state.truth.coin[row], f"case-{row}"
    return " ".join(f"{'curiously' if box == coin else 'also'} {box} {noise} {noise}" for box in range(BOXES))


def observe_no_order_in_unlike_cases(self, known, movers, seen):
    seen.entities[: len(movers.rows)], seen.eligible[: len(movers.rows)] = BOXES, True
    seen.summary[: len(movers.rows), 0] = movers.rows


def observing(name, value):
    def observe(self, known, movers, seen):
        Seeking.observe(self, known, movers, seen)
        getattr(seen, name)[: len(movers.rows)] = value

    return observe


def step_and_pay_once_found(self, state, side, movers, actions, points):
    """A loop that begins at once seldom gets this far, and a loop of one never does."""
    Relay.step(self, state, side, movers, actions, points)
    found = state.notebook.possible[movers.rows].sum(axis=1) == 1
    points[movers.rows, 0] += found * (actions[:, 2] > actions[:, 1] + 1) * (actions[:, 2] < 4) * (side is INVESTIGATOR)


def witness_that_misses_a_few(self, state, movers):
    return Relay.witness(self, state, movers) * (movers.rows % 30 > 0)[:, None]


def read_any_box(self, known, row, calls, verdict):
    for call in calls:
        verdict["box"][0, call.box or 0] = 1


def scoring(rule):
    return lambda self, state, rows, verdict, spent: Scorecard(
        rule(Relay.score(self, state, rows, verdict, spent).score, verdict["box"])
    )


def adversary_first(self, state, rows, last, stopped):
    return np.array([1, 0, 2])[stopped[:, [1, 0, 2]].argmin(axis=1)]


BREAKS = [
    ("levels", "no level easy", {"ladder": ("easy",)}),
    ("levels", "narrow allows nothing as argument 2 of weigh", {"view": {"narrow": lambda *_: None}}),
    ("bad_calls", "close(box=999) gives IndexError at test_checks.py", {"text": {"read_verdict": read_any_box}}),
    (
        "bad_calls",
        "gives ZeroDivisionError",
        {"text": {"resolve": lambda self, known, row, call: (1, 1 // (call.low - 999), 0, 0)}},
    ),
    ("levels", "may use unseen", {"ladder": ("hard", "unseen")}),
    ("levels", "may use hard", {"levels": {"hard": {}, "unseen": {}}}),
    ("levels", "a link to", {"view": {"observe": observing("links", 9)}}),
    ("levels", "not finite", {"view": {"observe": observing("summary", np.inf)}}),
    ("levels", "room for 5", {"view": {"observe": observing("link_counts", 7)}}),
    ("levels", "a mask for close", {"view": {"observe": observing("legal", True)}}),
    ("determinism", "reverse order", {"deal": deal_by_place_in_batch}),
    ("views_agree", "actions", {"text": {"phrase": lambda s, k, r, a: Weigh(low=a[1], high=a[1], ask="inside")}}),
    ("views_agree", "verdict", {"text": {"closing_calls": lambda *_: [Close(box=0)]}}),
    ("views_agree", "no words", {"reveal": lambda self, state, row: None}),
    ("secrecy", "changes with the truth", {"deal": deal_and_remember, "view": {"observe": observe_the_truth}}),
    ("secrecy", "before the first inquiry", {"next_seats": adversary_first}),
    ("secrecy", "read the same", {"step": step_and_note_too_much}),
    ("order", "predicts box", {"deal": deal_often_into_the_third_box}),
    (
        "ids",
        "numbered 1 from the end",
        {"deal": deal_and_remember, "text": {"closing_calls": close_with_a_telling_number}},
    ),
    ("wording", "in the brief", {"deal": deal_and_remember, "text": {"brief": brief_with_a_telling_word}}),
    (
        "wording",
        "beside a name",
        {
            "deal": deal_and_remember,
            "view": {"observe": observe_no_order_in_unlike_cases},
            "text": {"brief": brief_with_a_telling_remark},
        },
    ),
    ("witness", "after the witness", {"witness": lambda self, state, movers: stops(len(movers.rows))}),
    ("witness", "scores 0.9", {"witness": witness_that_misses_a_few}),
    ("witness", "in full", {"score": scoring(lambda right, named: right * (named.argmax(axis=1) > 0))}),
    ("solvable", "under 0.95", {"expert": {"act": lambda self, turn: stops(len(turn))}}),
    ("doing_nothing", "margin", {"score": scoring(lambda right, named: np.where(named.any(axis=1), right, 0.9))}),
    (
        "accusing_everything",
        "margin",
        {"view": SEVERAL, "score": scoring(lambda right, named: np.maximum(right, named.all(axis=1)))},
    ),
    ("repeating", "margin", {"step": step_and_show_all}),
    ("blind", "margin", {"deal": deal_with_the_answer_noted}),
    ("farming", "still earns finds", {"dense_terms": ("finds",), "step": step_and_pay}),
    ("farming", "a loop of 1 still", {"dense_terms": ("finds",), "step": step_and_pay_once_found}),
    ("score_range", "to 1.200", {"score": scoring(lambda right, named: 1.2 * right)}),
    ("score_range", "nan", {"score": scoring(lambda right, named: np.where(named.any(axis=1), right, np.nan))}),
    ("solvable", "KeyError at test_checks.py", {"expert": {"decide": lambda self, turn: Verdict({}["box"])}}),
]


def finding(game, name):
    (found,) = run_checks(game, {name: CHECKS[name]})
    return found


def test_every_check_has_a_game_that_breaks_it():
    assert {name for name, _, _ in BREAKS} == set(CHECKS)


def test_the_game_is_fair_until_it_is_broken():
    findings = list(run_checks(broken(SEVERAL, dense_terms=("finds",), step=step_and_pay_for_news)))
    assert [each for each in findings if not (each.ok and each.applies)] == []


@pytest.mark.parametrize(("name", "cause", "parts"), BREAKS, ids=[f"{name}, {cause}" for name, cause, _ in BREAKS])
def test_a_check_fails_on_a_broken_game(name, cause, parts):
    found = finding(broken(**parts), name)
    assert not found.ok
    assert cause in found.detail


def test_a_trained_network_finds_a_tell_that_the_blind_script_misses():
    game = broken(deal=deal_and_remember, view={"observe": observe_a_tell})
    assert finding(game, "blind").ok
    (found,) = (each for each in fairness.check(game) if each.name == "blind")
    assert not found.ok
    assert "it scores 1.000" in found.detail


@pytest.mark.parametrize(
    ("name", "idle"),
    [
        ("recall", []),
        ("mystery", []),
        ("osint", []),
        ("audit", []),
        ("path", ["order", "ids", "wording", "accusing_everything", "farming"]),
    ],
)
def test_our_games_pass_every_check_that_applies(name, idle):
    findings = list(fairness.check(make_game(name)))
    assert [each for each in findings if not each.ok] == []
    assert [each.name for each in findings if not each.applies] == idle
