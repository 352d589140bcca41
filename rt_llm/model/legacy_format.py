"""The prompts of adapters that record no protocol: the template's markup, spliced around the plain protocol's text.

They were trained on these very ids, even where the template would give others, so nothing here may change.
"""

from collections.abc import Collection, Sequence
from typing import Any

from rt_core import InputError, Message
from rt_llm.model.chat_template import Format, add_reply
from rt_llm.model.renderer import Schemas
from rt_llm.trajectory import Trajectory

_FIRST, _REPLY, _NEXT = "FIRSTMESSAGE", "THEREPLY", "NEXTMESSAGE"


class LegacyFormat(Format):
    def __init__(self, tokenizer: Any, ends: Collection[int] = ()) -> None:
        self.tokenizer, self.protocol, name = tokenizer, "legacy", tokenizer.name_or_path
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
        self.stops = {joint[end - 1], tokenizer.eos_token_id, *ends} - {None}

    def tell(self, trajectory: Trajectory, messages: Sequence[Message], tools: Schemas = ()) -> None:
        before = self._opening
        if trajectory.ids:
            before = self._between if trajectory.ids[-1] == self._closing[-1] else self._closing + self._between
        trajectory.add_read(before + self._encode(messages[-1].content) + self._asking)

    def rewritten(self, messages: Sequence[Message], tools: Schemas = ()) -> list[int] | None:
        return None

    def read(self, ids: Sequence[int], prompt: Sequence[int] = (), tools: Schemas = ()) -> Message:
        return Message("assistant", self.tokenizer.decode(ids[:-1] if ids[-1] in self.stops else ids))

    def reply_ids(self, message: Message, after_result: bool = False) -> list[int]:
        return self._encode(Message("assistant", message.content, message.calls).in_words().content) + self._closing

    def demonstration(self, messages: Sequence[Message], tools: Schemas = ()) -> Trajectory:
        if [message.role for message in messages] != ["user", "assistant"] * (len(messages) // 2):
            raise InputError("under llm.protocol = 'legacy', messages alternate from the user's to the assistant's")
        trajectory = Trajectory()
        for told, said in zip(messages[::2], messages[1::2], strict=True):
            self.tell(trajectory, [told])
            add_reply(trajectory, self.reply_ids(said), said.taught)
        return trajectory

    def _render(self, *contents: str) -> str:
        messages = [{"role": ("user", "assistant")[i % 2], "content": text} for i, text in enumerate(contents)]
        return str(self.tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True))

    def _encode(self, text: str, markup: bool = False) -> list[int]:
        """Outside the template's own markup, the spelling of a special token is only text."""
        return list(self.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=not markup))
