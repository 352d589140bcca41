"""Numbers for sites, units and lots, by any spelling."""

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from rt_core.tracing.codes import gs1
from rt_core.tracing.codes.spelling import clean, identify, is_plain, key_of


class Register(dict[str, int]):
    """Looking up a new name gives it the next number."""

    def __init__(self, *first: str) -> None:
        self.numbers: dict[str, int] = {}
        """By key, in the order of `names`."""
        self.names: list[str] = []
        for name in first:
            self.number(name)

    def __missing__(self, spelling: str) -> int:
        number = self[spelling] = self.number(spelling)
        return number

    def number(self, spelling: str) -> int:
        """As a lookup, but the spelling is not remembered."""
        if is_plain(spelling):
            return self._enter(spelling.lower(), spelling)
        name = clean(spelling)
        return self._enter(identify(name)[0], name)

    def _enter(self, key: str, name: str) -> int:
        number = self.numbers.setdefault(key, len(self.names))
        if number == len(self.names):
            self.names.append(name)
        elif name != self.names[number]:
            self.names[number] = min(name, self.names[number], key=preference)
        return number


def preference(name: str) -> tuple[object, ...]:
    """Orders the spellings of one name, whatever the order of the files: a URN, then the plainest, in capitals."""
    return not name.startswith("urn:"), name.startswith("http"), not name.isascii(), len(name), name


class Origin(NamedTuple):
    """What a record says of a lot beside its code, as keys. What it does not say is empty."""

    gs1_key: str = ""
    product: str = ""
    source: str = ""


class Lots(Register):
    """A code has a number for each product and source that it is given with, until the ledger is closed."""

    def __init__(self) -> None:
        self.codes: list[str] = []
        """Each lot's key without its product. That of an LGTIN is its batch's."""
        self.origins: dict[int, Origin] = {}
        self.labels: dict[int, str] = {}
        """What tells a lot from others with its code."""
        self.batches: dict[str, set[int]] = defaultdict(set)
        """Serialised items, by the key of their batch: the bare one, and their product's LGTIN."""
        super().__init__()

    def number(self, spelling: str, gtin: str = "", product: str = "", source: str = "") -> int:
        if is_plain(spelling):
            name, key, identifier = spelling, spelling.lower(), None
        else:
            key, identifier = identify(name := clean(spelling))
        if not (identifier or gtin or product or source):
            return self._enter_lot(key, name, key)
        label, product, source = _describe(gtin, product, source)
        if gtin and not identifier:
            identifier = gs1.of_product(gtin, name if name.isascii() else key.upper())
        if identifier and (identifier.serial or not identifier.batch):
            number = self._enter_lot(identifier.key, name, identifier.key)
            self.add_to_batch(number, identifier.batch)
            return number
        origin = Origin(identifier.key if identifier else "", product, source)
        code = key_of(identifier.batch) if identifier else key
        number = self._enter_lot(origin.gs1_key or "\n".join([key, *origin]), name, code)
        self.origins.setdefault(number, origin)
        if label:
            self.labels.setdefault(number, label)
        return number

    def add_to_batch(self, item: int, batch: str) -> None:
        if batch:
            self.batches[key_of(batch)].add(item)
            if (identifier := identify(self.names[item])[1]) and identifier.serial:
                self.batches[gs1.Identifier(identifier.primary, batch).key].add(item)

    def _enter_lot(self, key: str, name: str, code: str) -> int:
        if (number := self._enter(key, name)) == len(self.codes):
            self.codes.append(code)
        return number


@lru_cache(2**14)
def _describe(gtin: str, product: str, source: str) -> tuple[str, str, str]:
    """A label, and the keys of the product and the source."""
    return ", ".join(filter(None, map(clean, (product, source, gtin)))), key_of(product), key_of(source)
