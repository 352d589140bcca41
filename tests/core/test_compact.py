"""The compact protocol tells all that the plain one does, and plays the same."""

import hashlib
import re
from pathlib import Path

import numpy as np
import pytest

from rt_core import STOP, Side, load_player, make_game, play
from rt_core.arrays import NONE
from rt_core.contract.episodes import Episodes
from rt_core.contract.interactive import InteractiveEpisode, against
from rt_core.contract.turn import Verdict
from rt_core.games.osint.prose import Prose
from rt_core.games.osint.schema import NODE_KINDS, Kind
from rt_core.games.osint.wording import PLATFORMS, RELATIONS
from rt_core.games.recall.compact import LEGEND
from rt_core.games.recall.state import Paper, Way
from rt_core.protocol.dialogue import Dialogue
from rt_core.protocol.protocols import COMPACT, PLAIN
from tests.playing import seeds

NETWORK = Path(__file__).parents[1] / "promises" / "formats" / "1" / "league" / "network.csv"
NAME = r'"[^"]*"|[^\s,]+'
FACT = re.compile(
    rf"(?:(?P<part>\d+) )?(?P<flow>from|\w+ into|\w+ as) (?P<end>{NAME})(?: \((?P<paper>.*?)\))?"
    r"|(?P<key>has|counted|tested) (?P<value>[\d.]+)|(?P<traced>untraced|traced)|(?P<marks>\[.*\])"
)
OSINT_LINE = re.compile(
    rf"- ({NAME}) (\w+|\(.*?\))(?:: (.*?)| ({NAME})(?: \(try (\w+)\))?(?: or ({NAME}))?)(?: by ({NAME}) \((.*)\))?"
)
PAPER = {None: Paper.KEPT, "off the record": Paper.MISSING, "forged": Paper.FORGED}


def converse(game, player, seed, protocol, on_turn=lambda dialogue, turn: None):
    """A player's episode, said call by call."""
    episode = InteractiveEpisode(Episodes(game, seed), against(load_player("random", game, Side.ADVERSARY)))
    dialogue = Dialogue.under(protocol, game.texts[Side.INVESTIGATOR])
    while True:
        dialogue.catch_up(turn := episode.turn)
        on_turn(dialogue, turn)
        if not episode.in_play or (action := player.act(turn)[0])[0] == STOP:
            break
        call = dialogue.text.phrase(turn.known, 0, tuple(action.tolist()))
        assert dialogue.receive(turn, protocol.write(call))
        episode.play(action)
    for call in dialogue.text.closing_calls(turn.known, 0, player.decide(turn).fields):
        dialogue.receive(turn, protocol.write(call))
    return dialogue, episode.finish(Verdict(dialogue.verdict(turn))).score[0]


def rebuilt(messages):
    """The sites, routes, stocks and flows that a reader of recall's compact text comes to know."""
    sites, _, stock = messages[0].content.partition("known routes:\n")[2].partition(LEGEND)
    told = "\n".join([stock.partition("\n\n")[0], *(message.content for message in messages[2::2])])
    kinds, routes, stocks, flows, lot = {}, set(), {}, {}, None

    def names(text):
        return [name.strip('"') for name in re.findall(NAME, text) if name != ">"]

    for line in sites.splitlines() + re.findall("^Routes .*", told, re.MULTILINE):
        kind, _, groups = line.partition(" ")
        for sender, *ends in map(names, groups.split(", ")):
            kinds.setdefault(sender, kind)
            routes |= {(sender, end) for end in ends}
    for line in re.findall(r"^(?!Routes|Budget|Nothing new).+", told, re.MULTILINE):
        named, site, rest = re.fullmatch(rf"(?:(#\d+) )?({NAME}) (.*)", line).groups()
        lot, site = named or lot, site.strip('"')
        if (lot, site) not in stocks:
            quantity, made, rest = re.fullmatch(r"(\d+)( made(?! into))?(.*)", rest).groups()
            stocks[lot, site] = {"received": quantity, "made": bool(made), "traced": True, "has": quantity, "marks": ""}
        known = stocks[lot, site]
        for fact in FACT.finditer(rest):
            if fact["flow"]:
                end = fact["end"].strip('"')
                ends = ((lot, end), (lot, site)) if fact["flow"] == "from" else ((lot, site), (end, site))
                flows[*ends, fact["flow"]] = (fact["part"] or known["received"], PAPER[fact["paper"]])
                routes |= {(end, site)} if fact["flow"] == "from" else set()
            elif fact["key"]:
                known[fact["key"]] = fact["value"]
            else:
                known |= {"traced": fact["traced"] == "traced"} if fact["traced"] else {"marks": fact["marks"]}
    return kinds, routes, stocks, flows


def check_notebook(dialogue, turn):
    kinds, routes, stocks, flows = rebuilt(dialogue.messages)
    page, book, case = dialogue.text.page(turn.known, 0), turn.known, turn.known.case[0]
    places = [(page.lot(stock), page.site(stock.site)) for stock in page.stocks]
    assert kinds == {page.site(site): page.words.kinds[kind] for site, kind in enumerate(page.sites.kind)}
    assert routes == {(page.site(x.sender), page.site(x.receiver)) for x in book.routes[0, : case.routes]}
    assert len(stocks) == len(places)
    for place, stock in zip(places, page.stocks, strict=True):
        facts = {"received": str(stock.received), "made": stock.made_here, "traced": stock.traced}
        facts["marks"] = page.marks(stock).strip()
        facts |= {"has": str(stock.held)} if stock.traced and stock.counted == NONE else {}
        facts |= {"counted": str(stock.counted)} if stock.counted != NONE else {}
        facts |= {"tested": f"{stock.tested:.1%}"[:-1]} if stock.tested != NONE else {}
        assert facts.items() <= stocks[place].items()
    assert flows == {
        (places[x.source], places[x.target], "from" if x.way == Way.SHIP else page.words.ways[x.way]): (
            str(x.quantity),
            x.paper,
        )
        for x in book.flows[0, : case.flows]
    }


@pytest.mark.parametrize("player", ["expert", "random"])
@pytest.mark.parametrize(
    ("level", "settings"),
    [("medium", {}), ("hard", {}), ("unseen", {}), ("hard", {"sites": 40}), ("medium", {"network": NETWORK})],
)
def test_recalls_whole_notebook_can_be_read_back_from_its_text(level, settings, player):
    game = make_game("recall", level, **settings)
    for seed in seeds(6)[:, None]:
        dialogue, _ = converse(game, load_player(player, game), seed, COMPACT, check_notebook)
        assert dialogue.invalid == 0


def check_osints_notebook(dialogue, turn):
    told = [OSINT_LINE.fullmatch(line) for said in dialogue.messages[2::2] for line in said.content.splitlines()]
    told = {tuple((word or "").strip('"') for word in line.groups()) for line in told if line}
    prose = Prose(dialogue.text._words, turn.known, 0)
    words, notes = prose.words, prose.notes
    for note in notes[notes.stamp != NONE]:
        if note.kind < NODE_KINDS:
            assert (words.name(note), "is", "", "fake" if note.fake else "genuine", "", "", "", "") in told
            continue
        relation = f"({words.heated})" if note.relation == NONE else RELATIONS[note.relation]
        topic, source = (prose.label(note.subject), relation), ("", "")
        if note.author != NONE:
            marks = [PLATFORMS[note.platform], words.new * int(notes[note.author].new), words.viral * int(note.viral)]
            source = prose.label(note.author), ", ".join(filter(None, marks))
        if note.object != NONE:
            twin = "" if note.twin == NONE else prose.label(notes[note.twin].object)
            assert (*topic, "", prose.label(note.object), PLATFORMS[notes[note.object].haunt], twin, *source) in told
        elif note.kind == Kind.THREAD and note.made:
            assert topic in {line[:2] for line in told}
        else:
            assert (*topic, words.chatter if note.spent else words.label(note), "", "", "", *source) in told


@pytest.mark.parametrize("player", ["expert", "random"])
@pytest.mark.parametrize("level", ["easy", "contested", "unseen"])
def test_so_can_osints(level, player):
    game = make_game("osint", level)
    for seed in seeds(6)[:, None]:
        converse(game, load_player(player, game), seed, COMPACT, check_osints_notebook)


@pytest.mark.parametrize("name", ["recall", "mystery", "osint", "audit"])
def test_the_expert_scores_the_same_in_fewer_characters(name):
    game = make_game(name)
    expert, worlds = load_player("expert", game), seeds(4)
    scores = play(game, expert, load_player("random", game, Side.ADVERSARY), worlds).score
    lengths = []
    for protocol in (PLAIN, COMPACT):
        played = [converse(game, expert, seed, protocol) for seed in worlds[:, None]]
        assert [score for _, score in played] == pytest.approx(scores, abs=1e-9)
        lengths.append(np.sum([len(said.content) for dialogue, _ in played for said in dialogue.messages]))
    assert lengths[1] < lengths[0] * (0.5 if name == "recall" else 0.9)


@pytest.mark.parametrize(
    ("name", "digest"),
    [
        ("recall", "0bf9232f"),
        ("mystery", "f8da6255"),
        ("osint", "83d51ca6"),
        ("audit", "1d127cbd"),
        ("path", "b0deb628"),
    ],
)
def test_the_text_that_adapters_were_trained_on_stays(name, digest):
    """Other words need another value of `llm.protocol`."""
    game = make_game(name)
    dialogues = [converse(game, load_player("random", game), seed, COMPACT)[0] for seed in seeds(3)[:, None]]
    text = "\n".join(message.content for dialogue in dialogues for message in dialogue.messages)
    assert hashlib.sha256(text.encode()).hexdigest()[:8] == digest
