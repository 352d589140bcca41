"""The keys and values of all that the `transformers` engine has read, by prefix, so that none is read twice."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field

from rt_llm.engines.attention import KvCache


@dataclass(slots=True)
class _Node:
    """A prefix. A cache is only ever added to, so it serves every prefix of what it holds."""

    cache: KvCache
    children: dict[int, "_Node"] = field(default_factory=dict)


class PrefixCache:
    """A trie of tokens for each adapter. Conversations share one cache until they part, and then one takes a copy."""

    def __init__(self) -> None:
        self._roots: dict[Hashable, _Node] = {}
        self._claimed: dict[KvCache, int] = {}
        """The length that each will have after the coming pass."""
        self.caches = 0

    def claim(self, adapter: Hashable, ids: Sequence[int]) -> KvCache | None:
        """A cache with the longest known prefix, into which the coming pass is to read the rest, or the last token.

        None if that pass is to read some of them for another conversation, after which they will be known.
        """
        node, depth = self._longest(adapter, ids[:-1])
        cache = node.cache
        if cache.length < depth:
            return None
        if cache.length > depth or cache in self._claimed or not depth:
            cache = cache.copy(depth)
            self.caches += 1
        self._claimed[cache] = len(ids)
        _insert(node, ids[depth:], cache)
        return cache

    def commit(self) -> None:
        """The pass has been made."""
        for cache, length in self._claimed.items():
            cache.length = length
        self._claimed = {}

    def keeping(self, sequences: Iterable[tuple[Hashable, Sequence[int]]]) -> "PrefixCache":
        """One that holds only what these sequences need, each under its adapter."""
        kept, caches = PrefixCache(), set()
        for adapter, ids in sequences:
            node, depth = self._longest(adapter, ids)
            _insert(kept._root(adapter), ids[:depth], node.cache)
            caches.add(node.cache)
        kept.caches = len(caches)
        return kept

    def _root(self, adapter: Hashable) -> _Node:
        return self._roots.setdefault(adapter, _Node(KvCache()))

    def _longest(self, adapter: Hashable, ids: Sequence[int]) -> tuple[_Node, int]:
        node = self._root(adapter)
        for depth, token in enumerate(ids):
            if token not in node.children:
                return node, depth
            node = node.children[token]
        return node, len(ids)


def _insert(node: _Node, ids: Sequence[int], cache: KvCache) -> None:
    for token in ids:
        node = node.children.setdefault(token, _Node(cache))
        node.cache = cache
