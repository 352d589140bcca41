"""The events that stand: each once, and none that an error declaration has withdrawn."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pydantic import ValidationError

from rt_core.errors import InputError, explain
from rt_core.protocol.naming import tidy
from rt_core.tracing.codes.spelling import key_of
from rt_core.tracing.epcis.documents import Document
from rt_core.tracing.epcis.events import TRACED, Event
from rt_core.tracing.ledger import Ledger, Source

_TYPES = {key_of(kind): kind for kind in TRACED}


class Filed(NamedTuple):
    event: Event
    source: int
    place: int


def file_events(ledger: Ledger, name: str, document: Document) -> list[Filed]:
    ledger.sources.append(source := Source(name, "event"))
    ledger.titles |= {key_of(id_): tidy(title) for id_, title in document.titles.items()}
    filed = []
    for place, fields in enumerate(document.events, 1):
        if not isinstance(kind := fields.get("type", fields.get("isA")), str):
            raise InputError(f"{source.at(place)} has no type")
        kind = _TYPES.get(key_of(kind).removeprefix("epcis:"), kind)
        if kind not in TRACED:
            source.counts[f"passed over, as {tidy(kind)[:80]}"] += 1
            ledger.pass_over(_texts(fields), source, place, f"its type, {tidy(kind)[:80]}, is not read")
            continue
        own = {"quantityList": [fields]} if kind == "QuantityEvent" else {}  # it has one class, among its own fields
        try:
            filed.append(Filed(Event.model_validate(fields | own | {"type": kind}), len(ledger.sources) - 1, place))
        except ValidationError as error:
            raise InputError(f"{source.at(place)}: {explain(error, [])[:300]}") from None
    return filed


def _texts(fields: dict[str, object]) -> Iterator[str]:
    """At any depth."""
    values: list[object] = [fields]
    for value in values:
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict | list):
            values.extend(value.values() if isinstance(value, dict) else value)


def standing(ledger: Ledger, filed: Sequence[Filed]) -> list[Filed]:
    """Two events are one if they say the same, unless their ids differ. A declaration repeats what it ends."""
    contents = [each.event.content() for each in filed]
    declared, corrective = defaultdict[str, set[str]](set), set[str]()
    for (event, *_), content in zip(filed, contents, strict=True):
        if event.error_declaration:
            declared[content].add(event.id)
            corrective.update(event.error_declaration.corrective)
    ended = {id_ for ids in declared.values() for id_ in ids if id_}

    kept, seen, meanings = [], defaultdict[str, set[str]](set), dict[str, str]()
    for each, content in sorted(zip(filed, contents, strict=True), key=lambda pair: not pair[0].event.id):
        id_, source = each.event.id, ledger.sources[each.source]
        said_again = content in declared and (not id_ or "" in declared[content])
        if each.event.error_declaration:
            fate = "error declaration"
        elif (id_ in ended or said_again) and id_ not in corrective:
            fate = "withdrawn"
        elif id_ in seen[content] or (seen[content] and not id_):
            fate = "repeated"
        else:
            fate = "read"
            kept.append(each)
            seen[content].add(id_)
            if id_ and meanings.setdefault(id_, content) != content:
                ledger.notes.append(f"{source.at(each.place)} has the id of an event that says otherwise; both count")
        source.counts[fate] += 1
    return kept
