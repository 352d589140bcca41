"""The end of a film explains its score: the parts add up to it, and the board marks every mistake."""

import numpy as np
import pytest

from rt_app.pictures.film import FilmRecorder, record_film
from rt_core import Form, Grade, Side, Verdict, load_player, make_game
from tests.playing import Witness, seeds, sides
from tests.relay import Relay

WORLDS = 24
FLAWLESS = {
    "recall": lambda metrics: metrics["f1"] == 1 and metrics["notification_error"] + metrics["diagnosis_error"] == 0,
    "mystery": lambda metrics: metrics["solved"] == metrics["citation_f1"] == 1,
    "osint": lambda metrics: metrics["right_answer"] == metrics["edge_f1"] == 1,
    "audit": lambda metrics: (
        metrics["right_anomaly"] == metrics["right_remedy"] == metrics["decoy_f1"] == 1
        and (metrics["clean"] or metrics["right_chain"] == metrics["right_group"] == 1)
    ),
    "path": lambda metrics: metrics["places_left"] == 1,
}
"""Whether a verdict was right, by the metrics of the game's own scoring."""


class Edited(Witness):
    """Makes a script's inquiries or else the witness's, and gives the right answer after `edit` has changed it."""

    def __init__(self, episodes, script, edit):
        super().__init__(episodes)
        self.script, self.edit = script, edit

    def act(self, turn):
        return load_player(self.script, self.episodes.game).act(turn) if self.script else super().act(turn)

    def decide(self, turn):
        verdict = self.episodes.game.answer(self.episodes.state, self.episodes.rows)
        for field in turn.view.layout.fields:
            if field.form is Form.ONE:
                verdict[field.name][0, verdict[field.name].argmax() + 1 :] = 0
        self.edit(verdict, turn)
        return Verdict(verdict)


def played(game, world, script=None, edit=lambda verdict, turn: None):
    recorder = FilmRecorder(game, world)
    outcome = recorder.play(Edited(recorder.episodes, script, edit), load_player("random", game, Side.ADVERSARY))
    return recorder.film("", outcome), {name: values[0] for name, values in outcome.metrics.items()}


def at_random(rng, chance):
    """With some chance for each field, it is emptied or has a few of its slots changed."""

    def edit(verdict, turn):
        for field, eligible in zip(turn.view.layout.fields, turn.observation.eligible[0], strict=True):
            if rng.random() < chance:
                values, slots = verdict[field.name][0], rng.permutation(np.flatnonzero(eligible))
                values *= field.form is not Form.ONE and rng.random() < 0.7
                for slot in slots[: rng.integers(2 if field.form is Form.ONE else 4)]:
                    values[slot] = rng.random() if field.form is Form.FRACTION else 1 - values[slot]

    return edit


def mistakes(film):
    return [box for box in film.frames[-1].board.boxes if box.grade not in (None, Grade.RIGHT)]


def part(film, name):
    return next(row for row in film.parts if row.name == name)


@pytest.mark.parametrize(
    ("name", "level"),
    [*((name, "hard") for name in FLAWLESS), ("mystery", "speckled-band"), ("audit", "1"), ("audit", "6")],
)
def test_over_random_play_the_parts_give_the_score_and_only_a_right_verdict_has_a_clean_board(name, level):
    game, rng, rights = make_game(name, level), np.random.default_rng(0), []
    for number, world in enumerate(seeds(WORLDS).tolist()):
        script = (None, "random", None, "blind")[number % 4]
        film, metrics = played(game, world, script, at_random(rng, rng.choice([0, 0.3, 1])))
        rights.append(bool(FLAWLESS[name](metrics)))
        assert sum(float(row.value) for row in film.parts) == pytest.approx(film.score, abs=0.0005 + 1e-6)
        assert bool(mistakes(film)) != rights[-1]
        drawn = {box.slot for box in film.frames[-1].board.boxes}
        assert {item.slot for row in film.parts for item in row.mistakes} <= {*drawn, None}
    assert set(rights) == {True, False}


@pytest.mark.parametrize("name", ["recall", "mystery", "osint"])
def test_what_was_never_seen_is_drawn_as_missed_and_only_at_the_end(name):
    film, _ = played(make_game(name), int(seeds(1)[0]), "blind")
    assert [box for box in mistakes(film) if box.unseen and box.grade is Grade.MISSED]
    assert not any(box.unseen for frame in film.frames[:-1] for box in frame.board.boxes)


def test_every_contaminated_stock_is_drawn_and_the_share_that_was_missed_is_told():
    for world in seeds(4).tolist():
        film, metrics = played(make_game("recall"), world, "random")
        stocks = [box.name for box in film.frames[-1].board.boxes if box.grade and "/" in box.label]
        assert sorted(stocks) == sorted(line.partition(":")[0] for line in film.truth.splitlines()[1:])
        assert part(film, "Quarantine").truth.endswith(f"so {1 - metrics['recall']:.0%} missed")


def test_a_small_share_of_a_bad_stock_is_not_right_and_a_wrong_source_is_marked():
    def edit(verdict, turn):
        verdict["quarantine"] *= 0.1
        verdict["source"][0, :20] = np.roll(verdict["source"][0, :20], 1)

    film, _ = played(make_game("recall"), int(seeds(1)[0]), edit=edit)
    grades = {box.label: box.grade for box in film.frames[-1].board.boxes}
    assert (grades["not the source"], grades["the source"]) == (Grade.WRONG, Grade.MISSED)
    assert Grade.RIGHT not in {grade for label, grade in grades.items() if "/" in label}
    assert part(film, "Quarantine").grade is Grade.PARTLY


def test_an_audit_that_names_another_anomaly_has_nothing_green():
    def edit(verdict, turn):
        verdict["anomaly"][0] = np.roll(verdict["anomaly"][0], 1)

    for world in seeds(4).tolist():
        film, _ = played(make_game("audit"), world, "blind", edit)
        assert film.score == 0
        assert Grade.RIGHT not in {box.grade for box in film.frames[-1].board.boxes}


def test_a_swarms_parts_give_its_score():
    game = make_game("osint", swarm=4)
    film = record_film(game, "", *sides(game).values(), int(seeds(1)[0]))
    assert sum(float(row.value) for row in film.parts) == pytest.approx(film.score, abs=0.0005)


def test_a_game_that_explains_nothing_has_each_field_beside_its_answer():
    game, rng = Relay.at("hard"), np.random.default_rng(0)
    film, _ = played(game, int(seeds(1)[0]))
    assert [row.name.lower() for row in film.parts] == [x.name for x in game.views[Side.INVESTIGATOR].layout.fields]
    assert {row.value for row in film.parts} == {""}
    assert mistakes(film) == []
    for world in seeds(8).tolist():
        right, edited = (played(game, world, edit=at_random(rng, chance))[0] for chance in (0, 1))
        assert mistakes(edited) or edited.score >= right.score
