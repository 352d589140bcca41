"""The compact text's lookups and lines. A fact is worded as `add_edge` takes it, and a place as `search` does."""

from typing import Any, Literal

from rt_core.arrays import NONE, Record
from rt_core.contract.tools import Tool
from rt_core.games.osint.prose import Prose
from rt_core.games.osint.schema import NODE_KINDS, Kind, Lookup, Platform
from rt_core.games.osint.wording import PLATFORMS, RELATIONS
from rt_core.protocol.call_lines import write_line, write_word
from rt_core.protocol.naming import fold


class Search(Tool):
    """Look a name up in microblog, forum, profiles (which shows fakes) or connections (owners and contacts)."""

    tool = "search"
    name: str
    place: Literal["microblog", "forum", "profiles", "connections"]


class Read(Tool):
    """Read a post or a thread."""

    tool = "read"
    name: str


class Author(Tool):
    """Read what an account wrote in microblog or forum."""

    tool = "author"
    name: str
    place: Literal["microblog", "forum"]


class Mentions(Tool):
    """Read what points to a name in microblog or profiles."""

    tool = "mentions"
    name: str
    place: Literal["microblog", "profiles"]


TOOLS = (Search, Read, Author, Mentions)
PLACES: dict[int, tuple[type[Tool], str]] = {
    Lookup.SEARCH_POSTS: (Search, "microblog"),
    Lookup.SEARCH_THREADS: (Search, "forum"),
    Lookup.GET_PROFILE: (Search, "profiles"),
    Lookup.GET_CONNECTIONS: (Search, "connections"),
    Lookup.GET_USER_POSTS: (Author, "microblog"),
    Lookup.GET_USER_ACTIVITY: (Author, "forum"),
    Lookup.GET_MENTIONS: (Mentions, "microblog"),
    Lookup.SEARCH_PEOPLE: (Mentions, "profiles"),
}
_LOOKUPS = {call: Lookup(lookup) for lookup, call in PLACES.items()}


def call_for(lookup: int, name: str) -> Tool:
    if lookup not in PLACES:
        return Read(name=name)
    tool, place = PLACES[lookup]
    arguments: dict[str, Any] = {"name": name, "place": place}
    return tool(**arguments)


def lookup_of(call: Tool) -> tuple[Lookup, str]:
    """And the name that it is made on."""
    if isinstance(call, Read):
        return Lookup.GET_THREAD if fold(call.name).startswith("t") else Lookup.GET_POST, call.name
    assert isinstance(call, Search | Author | Mentions)
    return _LOOKUPS[type(call), call.place], call.name


class CompactProse(Prose):
    def line(self, note: Record) -> str:
        if note.kind < NODE_KINDS:
            return f"- {write_word(self.words.name(note))} is {'fake' if note.fake else 'genuine'}"
        relation = f"({self.words.heated})" if note.relation == NONE else RELATIONS[note.relation]
        topic = f"- {self._word(note.subject)} {relation}"
        if note.kind == Kind.THREAD:
            return f"{topic}: {self.words.label(note)}"
        source = "" if note.platform == Platform.PROFILES else f" by {self._word(note.author)} ({self._marks(note)})"
        if note.object == NONE:
            return f"{topic}: {self.words.chatter if note.spent else self.words.label(note)}{source}"
        twin = "" if note.twin == NONE else f" or {self._word(self.notes[note.twin].object)}"
        return f"{topic} {self._word(note.object)}{self._haunt(note.object)}{twin}{source}"

    def _trail(self, trail: Record) -> str:
        relations = " ".join(self._relations(trail, trail.length))
        return f"- {self._word(trail.anchor)}{self._haunt(trail.anchor)} {relations}"

    def _made(self, lookup: int, entry: int) -> str:
        return write_line(call_for(lookup, self.label(entry)))

    def _haunt(self, entry: int) -> str:
        return f" (try {PLATFORMS[self.notes[entry].haunt]})"

    def _word(self, entry: int) -> str:
        return write_word(self.label(entry))
