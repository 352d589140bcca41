"""Spellings that are one name, names that only look alike, and cells that hold several codes."""

import re
import string
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache

from rt_core.protocol.naming import tidy
from rt_core.tracing.codes import gs1

PLACEHOLDERS = frozenset(
    ("-", "--", "?", "??", "???", "n/a", "n.a.", "na", "none", "null", "unknown", "tbd", "tbc", "tba", "missing")
)
"""The keys of what people write where they do not know."""
is_plain = re.compile(r"(?!0[01])\w[\w.-]*(?:(?<!-) \w[\w.-]*)*", re.ASCII).fullmatch
"""Most names are clean, and their key is their lower case. This tells so in one step."""
_INVISIBLE = re.compile("[\u034f\u115f\u1160\u180b-\u180f\u3164\ufe00-\ufe0f\uffa0]")  # beside the category Cf
_DASH = re.compile(" ?- ?")
_HOMOGLYPHS = str.maketrans("авекмнорстухіαβεζηικμνορτυχー", "abekmhopctyxiabezhikmnoptyx-")
_PUNCTUATION = str.maketrans("", "", string.punctuation + " ")
_FILLER = re.compile(r"\n(?:lot|batch|the)\b|\.0+(?=\n)| (?:ltd|limited|inc|llc|gmbh|co)\.?(?=\n)")
_LETTER_O = re.compile(r"o(?:(?<=\do)|(?=o*\d))")
_LEADING_ZEROS = re.compile(r"0(?<!\d0)0*(?=\d)")
_LISTED = re.compile(r" ?[,;|] ?| (?:and|[&+/]) ")
_JOINED = re.compile(r"[/+& ]")
MAY_BE_SEVERAL = re.compile(r"[,;|/+&]| and |\d\D* \D*\d")


def clean(name: str) -> str:
    """A name as it is shown: in single spaces, and without invisible characters."""
    if name.isascii() and name.isprintable():
        return " ".join(name.split())
    return tidy("".join(filter(_is_visible, name)))


def key_of(name: str) -> str:
    """The form in which names are compared."""
    return identify(clean(name))[0]


def identify(cleaned: str) -> tuple[str, gs1.Identifier | None]:
    """A cleaned name's key. Width, dashes and case make no difference, except that GS1's codes keep their case."""
    plain = cleaned if cleaned.isascii() else "".join(map(_plain, unicodedata.normalize("NFKC", cleaned)))
    if "-" in plain and " " in plain:
        plain = _DASH.sub("-", plain)
    identifier = gs1.parse(plain)
    return identifier.key if identifier else plain.casefold(), identifier


def skeletons(keys: Sequence[str]) -> Iterator[list[str]]:
    """Each key without accents, punctuation, leading zeros and the like. Lookalikes are equal in one of these lists.

    The keys are worked on as one text, since there may be a million.
    """
    text = "\n".join(["", *keys, ""])
    if not text.isascii():
        text = re.sub(r"[^\w\n .-]", "", unicodedata.normalize("NFKD", text).translate(_HOMOGLYPHS))
    text = _LETTER_O.sub("0", _FILLER.sub(lambda found: "\n" * found[0].startswith("\n"), text))
    yield _LEADING_ZEROS.sub("", text.translate(_PUNCTUATION)).split("\n")[1:-1]
    if re.search(r"0(?<=\d[^\w\n]0)\d", text):  # 7-01 is like 701, and also like 7-1
        yield _LEADING_ZEROS.sub("", text).translate(_PUNCTUATION).split("\n")[1:-1]


def parts_of(key: str) -> list[str]:
    """The codes in a list such as `l1, l2` or `l1/l2`. Empty for a single code, such as `2026/03`."""
    parts = [part for listed in _LISTED.split(key) for part in _alike(listed) if part]
    return parts if len(parts) > 1 and key not in PLACEHOLDERS else []


def _alike(text: str) -> list[str]:
    """Codes may hold a slash or a space, so those divide only parts that have one pattern."""
    parts = _JOINED.split(text)
    if all(part.isdecimal() for part in parts):
        return parts if len(set(map(len, parts))) == 1 and len(parts[0]) > 2 else [text]
    patterns = {re.sub(r"\d+", "9", re.sub(r"[^\W\d]+", "a", part)) for part in parts}
    return parts if len(patterns) == 1 and ("9" in patterns.pop() or " " not in text) else [text]


@cache
def _is_visible(character: str) -> bool:
    return unicodedata.category(character) != "Cf" and not _INVISIBLE.match(character)


@cache
def _plain(character: str) -> str:
    if unicodedata.category(character) == "Pd" or character in "\u2212\u2043":
        return "-"
    return "'" if character in "\u2018\u2019\u02bc" else character
