"""The investigator's tools."""

from typing import ClassVar

from rt_core.contract.tools import Effect, Tool
from rt_core.games.osint.schema import Lookup


class Search(Tool):
    """Takes free words."""

    lookup: ClassVar[Lookup]
    query: str


class Get(Tool):
    """Takes a name or an id."""

    lookup: ClassVar[Lookup]
    id: str


class SearchPosts(Search):
    """List microblog posts about a name."""

    tool, lookup = "search_posts", Lookup.SEARCH_POSTS


class GetPost(Get):
    """Read a post."""

    tool, lookup = "get_post", Lookup.GET_POST


class GetUserPosts(Get):
    """Read an account's microblog posts."""

    tool, lookup = "get_user_posts", Lookup.GET_USER_POSTS


class GetMentions(Get):
    """Read microblog posts that point to a name."""

    tool, lookup = "get_mentions", Lookup.GET_MENTIONS


class SearchThreads(Search):
    """List forum threads about a name."""

    tool, lookup = "search_threads", Lookup.SEARCH_THREADS


class GetThread(Get):
    """Read a thread."""

    tool, lookup = "get_thread", Lookup.GET_THREAD


class GetUserActivity(Get):
    """Read an account's forum posts."""

    tool, lookup = "get_user_activity", Lookup.GET_USER_ACTIVITY


class GetProfile(Get):
    """Read a profile, and learn whether it is fake."""

    tool, lookup = "get_profile", Lookup.GET_PROFILE


class SearchPeople(Search):
    """Read profiles that point to a name."""

    tool, lookup = "search_people", Lookup.SEARCH_PEOPLE


class GetConnections(Get):
    """Read the owner or contact on an account's profile."""

    tool, lookup = "get_connections", Lookup.GET_CONNECTIONS


class SearchMemory(Tool):
    """Search what you have found. Free."""

    tool, effect = "search_memory", Effect.READ
    query: str


class SearchSharedContext(Tool):
    """Search the task, and what your team has shared. Free."""

    tool, effect = "search_shared_context", Effect.READ
    query: str


class AddEdge(Tool):
    """Add an edge that you have read to the working graph. Free."""

    tool, effect = "add_edge", Effect.DRAFT
    source: str
    relation: str
    target: str


class Answer(Tool):
    """Name the answer, and end. Free."""

    tool, effect = "answer", Effect.STOP
    node: str | None = None


LOOKUPS: tuple[type[Search | Get], ...] = (
    *(SearchPosts, GetPost, GetUserPosts, GetMentions, SearchThreads),
    *(GetThread, GetUserActivity, GetProfile, SearchPeople, GetConnections),
)
"""In the order of `Lookup`."""
