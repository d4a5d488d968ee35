"""Chat messages, as applications pass them on from OpenAI's, Anthropic's and other APIs."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, StringConstraints, model_validator

from memconsole.api.common import Json
from memconsole.core import limits
from memconsole.core.errors import InvalidInput
from memconsole.core.vocabulary import Role
from memconsole.schemas.inputs import Body

Content = str | list[str | Json] | Json | None

# A system prompt is no memory, here as in Mem0. OpenAI also calls it "developer", and once called a tool "function".
ROLES = {"user": Role.USER, "assistant": Role.ASSISTANT, "tool": Role.TOOL, "function": Role.TOOL}
TEXT_PARTS = ("text", "input_text", "output_text")
TOOL_RESULT = "tool_result"  # Anthropic's API puts it in a message of the user's, who did not say it
CALLS = ("tool_calls", "function_call")


class MessageIn(Body):
    """Each API adds fields of its own, such as ids and citations. None of them is something that was said."""

    model_config = ConfigDict(extra="ignore")

    role: Literal["user", "assistant", "tool", "function", "system", "developer"] = "user"
    content: Content
    name: Annotated[str, StringConstraints(max_length=limits.NAME_CHARS)] | None = None
    tool_calls: list[Json] | None = None
    function_call: Json | None = None

    @model_validator(mode="before")
    @classmethod
    def _a_call_needs_no_content(cls, given: Any) -> Any:
        is_a_call = isinstance(given, dict) and any(given.get(name) for name in CALLS)
        return {"content": None} | given if is_a_call else given

    def read(self, left_out: Counter[str]) -> Iterator[tuple[Role, str, str]]:
        """The role, author and text of what was said, in order. All else is counted in `left_out`, by its type."""
        if not (own := ROLES.get(self.role)):
            left_out[self.role] += 1
            return
        left_out.update(["tool_call"] * (len(self.tool_calls or ()) + bool(self.function_call)))
        for role, parts in groupby(_texts(self.content, own, left_out), key=lambda part: part[0]):
            yield role, self.name if self.name and role == own else "", "\n\n".join(text for _, text in parts)


def _texts(content: Any, role: Role, left_out: Counter[str]) -> Iterator[tuple[Role, str]]:
    for part in content if isinstance(content, list) else [content or ""]:
        if isinstance(part, str):
            part = {"type": "text", "text": part}
        kind = part.get("type") if isinstance(part, dict) else None
        if not isinstance(kind, str):
            raise InvalidInput("content has a part with no type.")
        if kind in TEXT_PARTS:
            text = part.get("text")
            if not isinstance(text, str):
                raise InvalidInput(f"content has a part of type {kind} with no text.")
            if text.strip():
                yield role, text
        elif kind == TOOL_RESULT:
            yield from _texts(part.get("content"), Role.TOOL, left_out)
        else:
            left_out[kind[: limits.NAME_CHARS]] += 1
