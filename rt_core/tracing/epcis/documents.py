"""EPCIS 1.2 and 2.0 documents and query results, in XML and JSON-LD. Nothing is fetched, and no entity expanded."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree
from pydantic import AliasPath, BaseModel, Field, ValidationError

from rt_core.errors import InputError, explain

NAME, VESSEL = "urn:epcglobal:cbv:mda#name", "urn:epcglobal:cbv:mda#vesselName"
NAMES = (NAME, "cbvmda:name", "https://ref.gs1.org/cbv/name", "name", VESSEL)
"""The attributes that name a site, the best first."""
WRAPPERS = ("extension", "baseExtension")
_STANDARD = re.compile(r"(?:\{urn:epcglobal:epcis[^}]*\})?(\w+)")
_COMMENT = re.compile(r"^[ \t]*//.*$", re.MULTILINE)


class Document(NamedTuple):
    events: list[dict[str, Any]]
    """In the form of EPCIS 2.0's JSON."""
    titles: dict[str, str]
    """Names from master data, by id."""


class _Attribute(BaseModel):
    id: str
    attribute: Any = None


class _Element(BaseModel):
    id: str
    attributes: list[_Attribute] = []


class _Vocabulary(BaseModel):
    elements: list[_Element] = Field([], alias="vocabularyElementList")


class _Json(BaseModel):
    body: dict[str, Any] = Field(alias="epcisBody")
    events: list[dict[str, Any]] = Field([], validation_alias=AliasPath("epcisBody", "eventList"))
    results: list[dict[str, Any]] = Field(
        [], validation_alias=AliasPath("epcisBody", "queryResults", "resultsBody", "eventList")
    )
    vocabularies: list[_Vocabulary] = Field(
        [], validation_alias=AliasPath("epcisHeader", "epcisMasterData", "vocabularyList")
    )
    queried: list[_Vocabulary] = Field(
        [], validation_alias=AliasPath("epcisBody", "queryResults", "resultsBody", "vocabularyList")
    )


def read_json(path: Path) -> Document:
    """Published examples have lines of comment. No JSON string spans lines, so they can be blanked."""
    try:
        document = _Json.model_validate(json.loads(_COMMENT.sub("", path.read_text(encoding="utf-8-sig"))))
    except ValidationError as error:
        raise InputError(f"{path} is not an EPCIS document: {explain(error, [])[:300]}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON in UTF-8: {error}") from None
    elements = (each for vocabulary in document.vocabularies + document.queried for each in vocabulary.elements)
    attributes = {element.id: {each.id: each.attribute for each in element.attributes} for element in elements}
    return Document(list(map(_unwrapped, document.events + document.results)), _titles(attributes))


def read_xml(path: Path) -> Document:
    try:
        root = ElementTree.parse(path).getroot()
        assert root is not None
        if not re.match(r"(\{.*\})?(EPCIS\w*Document|QueryResults)$", root.tag):
            raise InputError(f"{path} is not an EPCIS document: it begins with <{root.tag[:80]}>")
        events = [_event(each) for holder in _find(root, "EventList") for each in _children(holder, foreign=True)]
        attributes = {
            element.get("id", ""): {each.get("id", ""): each.text for each in element}
            for element in _find(root, "VocabularyElement")
        }
    except DefusedXmlException:
        raise InputError(f"{path} declares an XML entity, and none is ever expanded") from None
    except (ParseError, RecursionError, LookupError) as error:
        raise InputError(f"{path} is not valid XML: {error}") from None
    return Document(events, _titles(attributes))


def _titles(attributes: dict[str, dict[str, Any]]) -> dict[str, str]:
    named = ((id_, own.get(name)) for id_, own in attributes.items() for name in reversed(NAMES))
    return {id_: title for id_, title in named if isinstance(title, str) and title.strip()}


def _unwrapped(event: dict[str, Any]) -> dict[str, Any]:
    """Converters from 1.2 keep its wrappers. A null is no value."""
    inner = (event[name] for name in WRAPPERS if isinstance(event.get(name), dict))
    return {key: value for part in (*inner, event) for key, value in part.items() if value is not None}


def _name(element: Element) -> str:
    """Empty for a vendor's element, whatever it is called."""
    standard = _STANDARD.fullmatch(element.tag)
    return standard[1] if standard else ""


def _children(element: Element, foreign: bool = False) -> Iterator[Element]:
    """1.2 wraps whatever came after 1.0."""
    for child in element:
        if _name(child) in WRAPPERS:
            yield from _children(child, foreign)
        elif foreign or _name(child):
            yield child


def _find(element: Element, name: str) -> Iterator[Element]:
    for child in _children(element):
        if _name(child) == name:
            yield child
        elif _name(child) != "EventList":
            yield from _find(child, name)


def _event(element: Element) -> dict[str, Any]:
    fields: dict[str, Any] = {"type": _name(element) or element.tag}
    if not _name(element):  # a vendor's, which is only searched for lots
        return fields | {"texts": list(element.itertext())}
    for child in _children(element):
        if _name(child) == "ilmd":
            fields["ilmd"] = {"lotNumber": child.findtext(".//{urn:epcglobal:cbv:mda}lotNumber")}
        elif _name(child) != "type" and ((value := _value(child)) or _name(child) == "errorDeclaration"):
            fields[_name(child)] = value or {}
    return fields


def _value(element: Element) -> Any:
    name, text = _name(element), (element.text or "").strip()
    if name.endswith(("List", "EPCs", "IDs")):
        return list(filter(None, map(_value, _children(element))))
    if name in ("source", "destination", "bizTransaction"):
        return {**element.attrib, name: text}
    return {_name(child): value for child in _children(element) if (value := _value(child))} if len(element) else text
