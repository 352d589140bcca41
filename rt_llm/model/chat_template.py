"""Conversations as token ids.

A chat template is asked only once, for what it puts around messages. Applied to a whole conversation each turn, it
may rewrite what was said, and the ids would no longer be those that were sampled.
"""

from collections.abc import Sequence
from typing import Any

from rt_core import InputError, Message
from rt_llm.trajectory import Trajectory

_FIRST, _REPLY, _NEXT = "FIRSTMESSAGE", "THEREPLY", "NEXTMESSAGE"


class ChatFormat:
    def __init__(self, tokenizer: Any) -> None:
        self.tokenizer, name = tokenizer, tokenizer.name_or_path
        if not tokenizer.chat_template:
            raise InputError(f"{name} has no chat template; choose an instruction-tuned model")
        opening, _, asking = self._render(_FIRST).partition(_FIRST)
        between = self._render(_FIRST, _REPLY, _NEXT).partition(_REPLY)[2].partition(_NEXT)[0]
        self._opening, self._asking, joint = (self._encode(part, markup=True) for part in (opening, asking, between))
        special = {number for number, token in tokenizer.added_tokens_decoder.items() if token.special}
        end = next((i + 1 for i, token in enumerate(joint) if token in special), None)
        if end is None:
            raise InputError(f"the chat template of {name} has no token that ends a turn")
        self._closing, self._between = joint[:end], joint[end:]
        self.stops: set[int] = {joint[end - 1], tokenizer.eos_token_id} - {None}

    def tell(self, trajectory: Trajectory, content: str) -> None:
        """Add a message to the model, and what asks it for the next."""
        before = self._opening
        if trajectory.ids:
            before = self._between if trajectory.ids[-1] == self._closing[-1] else self._closing + self._between
        trajectory.add_read(before + self._encode(content) + self._asking)

    def decode(self, ids: Sequence[int]) -> str:
        return str(self.tokenizer.decode(ids[:-1] if ids[-1] in self.stops else ids))

    def demonstration(self, messages: Sequence[Message]) -> Trajectory:
        """The ids that play would give, had the model said these things."""
        trajectory = Trajectory()
        for told, said in zip(messages[::2], messages[1::2], strict=False):
            self.tell(trajectory, told.content)
            ids = self._encode(said.content) + self._closing
            trajectory.add_sampled(ids, [0.0] * len(ids))
        return trajectory

    def _render(self, *contents: str) -> str:
        messages = [{"role": ("user", "assistant")[i % 2], "content": text} for i, text in enumerate(contents)]
        return str(self.tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True))

    def _encode(self, text: str, markup: bool = False) -> list[int]:
        """Outside the template's own markup, the spelling of a special token is only text."""
        return list(self.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=not markup))
