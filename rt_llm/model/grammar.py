"""Constrained decoding: a turn's allowed calls as a grammar of llguidance, the library that vLLM is given too.

No format of calls is known here. The grammar is cut from calls as the model's own template writes them.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import groupby, product
from typing import Any

from llguidance import LLMatcher
from llguidance.hf import from_tokenizer

from rt_core import InputError, Tool
from rt_core.contract.call_forms import AnyValue, CallForm, ListOf
from rt_core.protocol.protocols import protocol_named
from rt_llm.model.chat_template import Format
from rt_llm.trajectory import TokenMask, Trajectory

MARK = "\0"
"""In a call's text, it stands on each side of a special token's id."""
WORD = r'[^\x00-\x20"\\<>=\[{]{1,40}'
WORDS = f"{WORD}( {WORD}){{1,7}}"
"""A free text is a word or several, which some formats write differently."""
MOST_ITEMS = 32
"""In a list of free values."""
CERTAIN = 1e-4
"""A server that applies our mask gives a forced token a log-probability this near to 0."""
_SYNTAX = re.compile(r"[\\/.+*?()|\[\]{}^$]|[\x01-\x1f]")


class Constraint:
    """One reply's way through its grammar."""

    def __init__(self, matcher: LLMatcher) -> None:
        self._matcher = matcher

    def next(self) -> int | TokenMask:
        """The token that must come next, or else those that may."""
        bits = self._matcher.compute_bitmask()
        if self._matcher.is_error():  # it would allow the end alone, which would pass for the model's choice
            raise InputError(f"llm.constrained failed on this turn's calls: {self._matcher.get_error()[:200]}")
        allowed = int.from_bytes(bits, "little")
        return allowed.bit_length() - 1 if allowed.bit_count() == 1 else TokenMask.of(bits)

    def accept(self, token: int) -> None:
        """Go on after an allowed token. A matcher that has reached its grammar's end takes no end token."""
        self._matcher.try_consume_tokens([token])

    def replay(self, trajectory: Trajectory, ids: Sequence[int], logprobs: Sequence[float]) -> bool:
        """Add a reply that a server sampled, with the masks that it had. Return whether it can have had them."""
        for token, logprob in zip(ids, logprobs, strict=True):
            following = self.next()
            if isinstance(following, TokenMask) and following.allowed(token + 1)[token]:
                trajectory.add_chosen(token, logprob, following)
            elif token == following and logprob > -CERTAIN:
                trajectory.add_forced([token])
            else:
                return False
            self.accept(token)
        return True


class Grammars:
    """`vocabulary` is the width of the model's logits."""

    def __init__(self, chat_format: Format, vocabulary: int) -> None:
        self._format = chat_format
        self._tokenizer = from_tokenizer(chat_format.tokenizer, max(vocabulary, len(chat_format.tokenizer)))
        self._patterns = lru_cache(2**15)(self._form_patterns)
        self._matcher = lru_cache(64)(partial(LLMatcher, self._tokenizer, log_level=0))

    def lark(self, forms: Sequence[CallForm], after_result: bool = False) -> str:
        """Texts between the same special tokens are one lexeme, since a parser's rows are slower than a lexer's."""
        texts: dict[tuple[str, str], list[str]] = defaultdict(list)
        for pattern in (pattern for form in forms for pattern in self._patterns(form, after_result)):
            parts = pattern.split(MARK)
            symbols = [f"<[{part}]>" if place % 2 else f"/{part}/" * bool(part) for place, part in enumerate(parts)]
            last = max(place for place in range(0, len(parts), 2) if parts[place])
            texts[" ".join(symbols[:last]), " ".join(symbols[last + 1 :])].append(parts[last])
        return "start: " + "\n | ".join(f"{a} /{'|'.join(each)}/ {b}".strip() for (a, b), each in texts.items())

    def begin(self, lark: str) -> Constraint:
        return Constraint(self._matcher(lark).deep_copy())

    def _form_patterns(self, form: CallForm, after_result: bool) -> list[str]:
        """A regular expression for each shape that the form's calls take."""

        def spell(arguments: dict[str, Any]) -> str:
            return self._spell(form.tool.model_construct(**arguments), after_result)

        shapes = product(*map(_shapes, form.options.values()))
        return [_pattern(dict(zip(form.options, shape, strict=True)), spell) for shape in shapes]

    def _spell(self, call: Tool, after_result: bool) -> str:
        """As the model would write it. llguidance adds the tokenizer's own end token by itself."""
        ids = self._format.reply_ids(protocol_named(self._format.protocol).write(call), after_result)
        runs = groupby(ids[:-1] if ids[-1] == self._tokenizer.eos_token else ids, self._tokenizer.is_special_token)
        return "".join(
            "".join(f"{MARK}{token}{MARK}" for token in run) if is_special else self._tokenizer.decode_str(list(run))
            for is_special, run in runs
        )


class _Names(tuple[str, ...]):
    """One of them fills an argument."""


def _shapes(options: tuple[Any, ...]) -> Iterator[Any]:
    """An argument's options, with its names as one. An empty list is written in a way of its own."""
    names = [option for option in options if isinstance(option, str)]
    yield from [_Names(names)] if len(names) > 1 else names
    for option in options:
        if isinstance(option, ListOf):
            yield from [option.encode([]), option] if option.items else [option.encode([])]
        elif not isinstance(option, str):
            yield option


def _pattern(shape: dict[str, Any], spell: Callable[[dict[str, Any]], str]) -> str:
    """Write a call with a placeholder for each open argument, and put what may stand there in its place."""
    slots = {name: option for name, option in shape.items() if isinstance(option, _Names | ListOf | AnyValue)}
    placeholders = {name: _placeholder(number, slots[name]) for number, name in enumerate(slots)}

    def filled(name: str, *values: Any) -> Any:
        return slot.encode(list(values)) if isinstance(slot := slots[name], ListOf) else values[0]

    arguments = shape | {name: filled(name, placeholder) for name, placeholder in placeholders.items()}
    text = spell(arguments)

    def written(name: str, *values: Any) -> str:
        """What takes the placeholder's place when the argument has these values."""
        before, _, after = text.partition(str(placeholders[name]))
        return _escaped(spell(arguments | {name: filled(name, *values)}).removeprefix(before).removesuffix(after))

    pattern = _escaped(text)
    for name, slot in slots.items():
        word, items = str(placeholders[name]), slot.items if isinstance(slot, ListOf) else slot
        if items is AnyValue.INTEGER:
            one = "0|[1-9][0-9]{0,8}"
        elif items is AnyValue.TEXT:
            one = f"{WORD}|" + written(name, f"{word} {word}").replace(f"{word} {word}", WORDS)
        else:
            one = "|".join(written(name, item) for item in items)
        if isinstance(slot, ListOf):
            between = written(name, placeholders[name], placeholders[name]).replace(word, "")
            one = f"({one})({between}({one})){{0,{(MOST_ITEMS if isinstance(items, AnyValue) else len(items)) - 1}}}"
        pattern = pattern.replace(word, f"({one})")
    return pattern


def _placeholder(number: int, slot: Any) -> int | str:
    is_integer = (slot.items if isinstance(slot, ListOf) else slot) is AnyValue.INTEGER
    return 918_273_600 + number if is_integer else f"Slot{number}Slot"


def _escaped(text: str) -> str:
    """For Rust's regular expressions, between the slashes of Lark."""
    return _SYNTAX.sub(lambda found: f"\\x{ord(found[0]):02x}", text)
