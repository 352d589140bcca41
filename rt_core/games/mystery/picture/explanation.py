"""The parts of the score, with the evidence that the investigator never found."""

from rt_core.arrays import NONE
from rt_core.contract.explanation import (
    Explanation,
    Grade,
    Item,
    Part,
    budget_part,
    counted,
    graded_nodes,
    listed,
    named_slots,
)
from rt_core.contract.scene import Node
from rt_core.contract.state import State
from rt_core.contract.turn import Fields
from rt_core.games.mystery.picture.scene import COLUMNS, lead_label, piece_label
from rt_core.games.mystery.score import CREDIT, HASTE, Metric
from rt_core.games.mystery.state import Notebook, Truth
from rt_core.games.mystery.wording import Wording


def explain(words: Wording, state: State[Truth, Notebook], row: int, verdict: Fields, spent: float) -> Explanation:
    truth, suspects = state.truth, state.truth.suspects[row]
    first, free = len(suspects), verdict["citations"].shape[1]
    evidence, required, unfound = {}, set(), {}
    for index, piece in enumerate(truth.pieces[row, : truth.plot[row].pieces]):
        slot = free + index if piece.entry == NONE else first + int(piece.entry)
        evidence[slot] = piece_label(words, suspects, piece, piece.code) + " (a lie)" * bool(piece.lie)
        if piece.required:
            required.add(slot)
            if piece.entry == NONE:
                unfound[slot] = truth.leads[row, piece.lead]

    nodes: dict[int, Node] = {}
    for slot, lead in unfound.items():
        card = free + len(evidence) + int(lead.name) if lead.entry == NONE else first + int(lead.entry)
        if lead.entry == NONE:
            nodes[card] = Node(card, lead_label(words, lead), COLUMNS[lead.depth], unseen=True)
        nodes[slot] = Node(slot, evidence[slot], parent=card, unseen=True)

    accused, guilty = named_slots(verdict["culprit"]), int(truth.plot[row].culprit)
    cited = named_slots(verdict["citations"])
    honest = all(slot in evidence for slot in cited)
    missed = [Item(f"{evidence[x]}: {lead_label(words, lead)}", Grade.MISSED, x) for x, lead in unfound.items()]
    parts = [
        _culprit([words.suspects[name] for name in suspects.name], accused, guilty),
        _search(missed, len(required)),
        _citations(evidence, cited, required, counts=bool(accused) and honest),
        _solved({"the right culprit": guilty in accused, "all the evidence": not unfound, "real citations": honest}),
    ]
    earned = sum(part.value or 0 for part in parts)
    return Explanation([*parts, budget_part(earned, HASTE, spent)], list(nodes.values()))


def _culprit(suspects: list[str], accused: list[int], guilty: int) -> Part:
    named, credit = [slot for slot in accused if slot < len(suspects)], CREDIT[Metric.RIGHT_CULPRIT]
    answer, items = listed([suspects[slot] for slot in named]), graded_nodes(named, [guilty], suspects.__getitem__)
    return Part("Culprit", credit * (guilty in named), f"{credit} if right", answer, suspects[guilty], items)


def _search(missed: list[Item], required: int) -> Part:
    found, credit = required - len(missed), CREDIT[Metric.EVIDENCE_RECALL]
    items = [Item(f"{counted(found, 'piece')} found", Grade.RIGHT)] * bool(found) + missed
    rule, truth = f"Up to {credit}, by the share found", f"{counted(required, 'piece')} needed"
    return Part("Evidence", credit * found / required, rule, f"{found} of them found", truth, items)


def _citations(evidence: dict[int, str], cited: list[int], required: set[int], counts: bool) -> Part:
    items = graded_nodes([slot for slot in cited if slot in evidence], required, evidence.__getitem__)
    items += [Item("evidence that was never seen", Grade.WRONG) for slot in cited if slot not in evidence]
    apt, credit = len(required.intersection(cited)), CREDIT[Metric.CITATION_F1]
    rule = f"Up to {credit}, by their F1"
    if not counts:
        items = [item._replace(grade=Grade.PARTLY) if item.grade is Grade.RIGHT else item for item in items]
        rule = "None counts without a culprit, or beside evidence that was never seen"
    value = credit * counts * 2 * apt / (len(cited) + len(required))
    answer, truth = f"{len(cited)} cited, {apt} rightly", f"{counted(len(required), 'piece')} needed"
    return Part("Citations", value, rule, answer, truth, items)


def _solved(needs: dict[str, bool]) -> Part:
    lacking, credit = [need for need, is_met in needs.items() if not is_met], CREDIT[Metric.SOLVED]
    answer = f"no: it lacks {' and '.join(lacking)}" if lacking else "yes"
    item = Item(answer, Grade.MISSED if lacking else Grade.RIGHT)
    return Part("Solved", credit * (not lacking), f"{credit} for the culprit and all the evidence", answer, "", [item])
