"""The three ways to offer a seat's tools, and to write and read its calls."""

from collections.abc import Sequence
from typing import Any

from rt_core.contract.text import Text
from rt_core.contract.tools import FORMAT, OPEN, CallError, Tool, make_call, parse_call
from rt_core.protocol.call_lines import read_line, usage_line, write_line
from rt_core.protocol.messages import Call, Message, split_reasoning

Tools = Sequence[type[Tool]]


class TextProtocol:
    """The plain protocol: the tools are listed in the first message, and a call is JSON between tags."""

    heading = f"Make one call a turn: {FORMAT}"

    def view(self, text: Text[Any]) -> Text[Any]:
        """The wording for one conversation."""
        return text

    def instructions(self, tools: Tools) -> str:
        return "\n".join([self.heading, *(f"- {tool.usage()}" for tool in tools)])

    def new_instructions(self, tools: Tools) -> str:
        """After a change of seat."""
        return self.instructions(tools)

    def budget_left(self, left: int) -> str:
        return f"Budget left: {left}."

    def write(self, call: Tool) -> Message:
        return Message("assistant", call.render())

    def read(self, message: Message, tools: Tools) -> Tool:
        """The first call of an assistant's message. Every protocol reads a native or a tagged one, but no reasoning."""
        if message.calls:
            return make_call(message.calls[0].name, message.calls[0].arguments, tools)
        answer = split_reasoning(message.content).answer
        return parse_call(answer, tools) if OPEN in answer else self._read_untagged(answer, tools)

    def _read_untagged(self, answer: str, tools: Tools) -> Tool:
        raise CallError(f"no tool call found; write {FORMAT}")


class CompactProtocol(TextProtocol):
    """The fewest tokens: a call is a line of words, and a game may tell only what has changed."""

    heading = "Reply with one call:"

    def view(self, text: Text[Any]) -> Text[Any]:
        return text.compact()

    def instructions(self, tools: Tools) -> str:
        return "\n".join([self.heading, *(f"{usage_line(tool)}: {tool.__doc__}" for tool in tools)])

    def budget_left(self, left: int) -> str:
        return f"Budget {left}"

    def write(self, call: Tool) -> Message:
        return Message("assistant", write_line(call))

    def _read_untagged(self, answer: str, tools: Tools) -> Tool:
        return read_line(answer, tools)


class NativeProtocol(TextProtocol):
    """The tools go to the chat template or the API as schemas, and calls come back in the model's own format."""

    heading = "Call one tool a turn."

    def instructions(self, tools: Tools) -> str:
        return self.heading

    def new_instructions(self, tools: Tools) -> str:
        return f"From now on, call only {_names(tools)}."

    def write(self, call: Tool) -> Message:
        return Message("assistant", "", (Call(call.tool, call.body()["arguments"]),))

    def _read_untagged(self, answer: str, tools: Tools) -> Tool:
        raise CallError(f"no tool call found; call one of {_names(tools)}")


PLAIN, COMPACT, NATIVE = TextProtocol(), CompactProtocol(), NativeProtocol()
PROTOCOLS = {"plain": PLAIN, "compact": COMPACT, "native": NATIVE}


def protocol_named(name: str) -> TextProtocol:
    """Any other value of `llm.protocol` has the plain protocol's text."""
    return PROTOCOLS.get(name, PLAIN)


def protocol_of(messages: Sequence[Message]) -> str | None:
    """The name of the protocol that opened a conversation, if one did."""
    opening = next((message.content for message in messages if message.role == "user"), "").split("\n")
    return next((name for name, protocol in PROTOCOLS.items() if protocol.heading in opening), None)


def _names(tools: Tools) -> str:
    return ", ".join(tool.tool for tool in tools)
