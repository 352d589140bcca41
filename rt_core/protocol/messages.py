"""The messages of a conversation, and how a model's reasoning is kept apart from its answer."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from rt_core.contract.tools import render

REASONING = {
    "<think>": "</think>",
    "<seed:think>": "</seed:think>",
    "[THINK]": "[/THINK]",
    "<|channel>thought": "<channel|>",
    "<|channel|>analysis<|message|>": "<|end|>",
}
"""What opens reasoning in each family of models, and what closes it."""

_OPENER = re.compile("|".join(map(re.escape, REASONING)))
_BARE_CLOSER = re.compile(r"</think>|</seed:think>|\[/THINK\]")


class Call(NamedTuple):
    """A call in a model's own format or an API's, before it is checked against the tools."""

    name: str
    arguments: Any
    id: str = ""


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant", "tool"]
    content: str
    calls: tuple[Call, ...] = ()
    """Only the first is played. The `tool` messages that follow answer them in order."""
    reasoning: str = ""
    taught: bool = True
    """Whether an assistant's message has a loss in SFT."""
    is_error: bool = field(default=False, compare=False)
    """Whether it tells why the last call was refused."""
    source: Mapping[str, Any] | None = field(default=None, compare=False, repr=False)
    """As an API gave it. Some ask to be sent their own signatures back."""

    def in_words(self) -> "Message":
        """With its reasoning and its calls in its content, for a person to read."""
        reasoning = f"<think>{self.reasoning}</think>" if self.reasoning else ""
        calls = (well_formed(render({"name": call.name, "arguments": call.arguments})) for call in self.calls)
        return Message(self.role, "\n".join(filter(None, [reasoning, self.content, *calls])))


class SplitReply(NamedTuple):
    reasoning: str
    answer: str
    unclosed: bool
    """Whether it ends in the middle of reasoning."""


def split_reasoning(reply: str) -> SplitReply:
    """A closer without an opener ends reasoning too: a chat template may have written the opener."""
    thoughts, answer, rest, unclosed = [], "", reply, False
    while opener := _OPENER.search(rest):
        answer += rest[: opener.start()]
        thought, closer, rest = rest[opener.end() :].partition(REASONING[opener[0]])
        thoughts.append(thought)
        unclosed = not closer
    *earlier, answer = _BARE_CLOSER.split(answer + rest)
    if not (thoughts or earlier):
        return SplitReply("", reply, False)
    return SplitReply("\n".join(thoughts + earlier).strip(), answer.strip(), unclosed)


def well_formed(text: str) -> str:
    """JSON can spell half of a surrogate pair, which no encoding and no tokenizer takes."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
