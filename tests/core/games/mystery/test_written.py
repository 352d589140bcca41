"""Cases in YAML."""

import re

import pytest

from rt_core import InputError, Side, make_game, transcribe
from rt_core.checks import run_checks
from rt_core.contract.episodes import Episodes
from rt_core.games.mystery.levels import STORIES
from tests.acceptance.manual import blocks
from tests.playing import Witness, seeds, sides

(CASE,) = blocks("mystery", "yaml")


@pytest.fixture
def load(tmp_path):
    def load(content, level="hard", **settings):
        (path := tmp_path / "my case.yaml").write_bytes(content.encode() if isinstance(content, str) else content)
        return make_game("mystery", level, case=path, **settings)

    return load


def played(game):
    return transcribe(game, *sides(game).values(), 1)


def edited(*pairs):
    text = CASE
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return text


@pytest.mark.parametrize(("story", "hops", "required"), [("speckled-band", 3, 6), ("boscombe-valley", 4, 8)])
def test_each_story_has_its_depth_and_can_be_solved(story, hops, required):
    episodes = Episodes(game := make_game("mystery", story), seeds(20))
    truth = episodes.state.truth
    proof = truth.pieces[0][truth.pieces[0].required]
    assert (truth.leads[0].depth[proof.lead].max(), len(proof)) == (hops, required)
    assert episodes.play(sides(game, Witness(episodes))).metrics["solved"].all()
    assert len({tuple(codes) for codes in truth.pieces.code}) == 20


def test_a_story_is_held_out_under_any_name_and_a_users_case_is_not(load):
    assert load("# Mine now.\n" + STORIES["speckled-band"].read_text(), budget=30).is_held_out()
    assert not load(CASE).is_held_out()


def test_the_case_on_the_docs_page_plays_at_any_level_and_shows_none_of_its_keys(load):
    episode = played(load(CASE))
    assert episode.metrics["solved"]
    assert episode == played(load(CASE, "easy"))
    assert not re.search("crumbs|hunger|alibi", episode.brief + "".join(each.result for each in episode.exchanges))
    findings = {each.name: each for each in run_checks(load(CASE))}
    assert [name for name, each in findings.items() if not each.applies] == ["order", "ids", "wording"]
    assert all(findings[name].ok for name in ("levels", "views_agree", "secrecy", "witness", "solvable"))


@pytest.mark.parametrize(
    "content",
    [
        CASE.replace("\n", "\r\n"),
        CASE.encode("utf-8-sig"),
        CASE.encode("utf-16"),
        "---\n" + CASE.rstrip(),
        edited("culprit: the dog", "culprit: '  The  DOG'", "aspect: means", "aspect: Means"),
        edited(
            "  the cat: who sleeps in the kitchen\n",
            "",
            "  the dog:\n",
            "  the dog:\n  the cat: who sleeps in the kitchen\n",
        ),
        edited("after: kitchen", "after: [Kitchen, kitchen]"),
    ],
    ids=range(7),
)
def test_a_file_as_people_save_it_plays_the_same(load, content):
    assert played(load(content)) == played(load(CASE))


def test_words_that_yaml_would_turn_into_values_stay_words_and_control_characters_go(load):
    game = load(edited("{place: the garden}", "{no: 007, on: 1.10}", "who sleeps in the kitchen", '"\\e[2J"'))
    assert 'search {"no": "007", "on": "1.10"}' in played(game).brief
    assert "\x1b" not in played(game).brief


BOMB = "a0: &a0 [x, x, x, x, x, x, x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 8}]\n" for i in range(20))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (
            edited("{place: the kitchen}", "{place: the kitchen}\n    after: basket"),
            "a cycle.*basket -> kitchen -> basket",
        ),
        (edited("after: kitchen", "after: basket"), "basket -> basket.*'crumbs' is unreachable: a cycle locks it"),
        (edited("finds: [crumbs, hunger]", "finds: crumbs"), "'hunger' is unreachable: no action finds it"),
        (edited("budget: 4", "budget: 2"), "too long for its budget: the required evidence takes 3 actions"),
        (edited("  the dog:\n", "  the dog:\n  the goat:\n"), "ambiguous: no evidence clears the goat"),
        (edited("clears: the cat, aspect", "clears: the dog, aspect"), "ambiguous: evidence clears the dog"),
        (edited("aspect: means", "aspect: motive"), "ambiguous: no evidence shows that the dog had means"),
        (edited("at noon.", "at noon. The dog looks sheepish."), "gives the answer: it names the dog and no other"),
        (edited("at noon.", "at noon. The cat saw it. The dog stole it."), "gives the answer: 'The dog stole it'"),
        (edited("at noon.", "at noon. Ask the cat. It was stolen by the dog."), "gives the answer: 'It was stolen by"),
        (edited("  the dog:\n", "  the dog: the culprit\n"), "gives the answer: 'the dog the culprit'"),
        (edited("at noon.", "at noon. He missed his breakfast."), "gives the answer: it repeats the evidence 'hunger'"),
        (edited("culprit: the dog", "culprit: the dgo"), "unknown suspect 'the dgo'; did you mean 'the dog'"),
        (edited("after: kitchen", "after: kichen"), "actions.basket.after: unknown action 'kichen'"),
        (edited("after: kitchen", "afer: kitchen"), "did you mean 'actions.basket.after'"),
        (edited("  the dog:\n", "  the dog:\n  The Dog:\n"), "'the dog' is given twice"),
        (edited("  basket:\n", "  kitchen:\n"), 'line \\d+: found duplicate key "kitchen"'),
        (edited("{place: the garden}", "{place: The Kitchen}"), "two actions are both 'search the kitchen'"),
        (edited("name: examine", "name: Verify"), "kept for checking hearsay"),
        (edited("finds: alibi", "finds: [alibi, crumbs]"), "by one action only"),
        (edited(", aspect: means", ""), "`aspect` goes with"),
        (edited("  basket:\n", "\tbasket:\n"), "not valid YAML.*line \\d+"),
        (edited("A pie", "A crêpe").encode("cp1252"), "not valid YAML in UTF-8"),
        ("", "must have the keys"),
        ("[" * 5000, "not valid YAML"),
        (CASE + "#" * 200_000, "which is the limit"),
        (BOMB + edited("culprit: the dog", "culprit: *a20"), "culprit = .{,800} valid string"),
    ],
    ids=range(27),
)
def test_a_fault_in_a_case_is_named_in_one_line(load, content, cause):
    with pytest.raises(InputError, match=cause) as raised:
        load(content)
    assert "\n" not in str(raised.value)


def test_a_brief_may_name_every_suspect_and_the_budget_alone_can_be_changed(load):
    game = load(edited("at noon.", "at noon. The cat and the dog were at home."), budget=9)
    assert [seat.budget for seat in game.seats if seat.side is Side.INVESTIGATOR] == [9]
    with pytest.raises(InputError, match="too long for its budget"):
        load(CASE, budget=2)
    with pytest.raises(InputError, match="concealments cannot be set"):
        load(CASE, concealments=1)
