"""A language model: any OpenAI-compatible endpoint, through the official client, or a command."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from memconsole.core.errors import UserError
from memconsole.ml import agents

DEFAULT_TIMEOUT, COMMAND_TIMEOUT = 60.0, 300.0
# The client waits as long as a 429's Retry-After says, up to two minutes. It also repeats a time-out or a 5xx.
RETRIES = 2
# What OpenAI's and Anthropic's strict modes both accept. A reply is checked against the rest when it arrives.
SCHEMA_KEYWORDS = frozenset(
    {"type", "properties", "required", "additionalProperties", "items", "enum", "anyOf", "$ref", "$defs"}
)

_THOUGHT = re.compile(r"^\s*<think>.*?(?:</think>\s*|\Z)", re.DOTALL)
_FENCED = re.compile(r"```\w*\n((?:(?!```).)*)\n```", re.DOTALL)

Message = dict[str, str]


class Unreachable(Exception):
    """The endpoint gave no reply. The message says why, and quotes nothing that was sent."""


@dataclass(frozen=True)
class LlmReply:
    text: str
    is_whole: bool
    tokens: int | None  # None if the endpoint does not say
    was_thinking: bool = False  # the model thought first, which counts against the reply's length


@dataclass
class Endpoint:
    url: str
    model: str
    key: str
    timeout: float
    # Reasoning models refuse these two, and some servers ignore what takes their place, so a refusal decides.
    _refused: set[str] = field(default_factory=set)

    @classmethod
    def configured(cls) -> "Endpoint | None":
        url, model, key, command = (
            os.environ.get(f"MEMCONSOLE_LLM_{n}", "") for n in ("URL", "MODEL", "KEY", "COMMAND")
        )
        if command and url:
            raise UserError("Set MEMCONSOLE_LLM_COMMAND or MEMCONSOLE_LLM_URL, and not both.")
        if command:
            return CommandEndpoint(command)
        if not url and not model:
            return None
        if not url or not model:
            raise UserError("An LLM needs both MEMCONSOLE_LLM_URL and MEMCONSOLE_LLM_MODEL.")
        return cls(url, model, key, _timeout(DEFAULT_TIMEOUT))

    def ask(self, messages: list[Message], schema: dict[str, Any], max_tokens: int) -> LlmReply:
        return self._call(lambda client: self._complete(client, messages, schema, max_tokens))

    def say(self, prompt: str) -> str:
        """A reply in free text."""
        messages = [{"role": "user", "content": prompt}]
        return self._call(lambda client: client.chat.completions.create(model=self.model, messages=messages)).text

    def _call(self, complete: Callable[[Any], Any]) -> LlmReply:
        import openai

        # Without a key of ours the client would send OPENAI_API_KEY, which may be meant for another host.
        options: dict[str, Any] = {"api_key": self.key or "none", "timeout": self.timeout, "max_retries": RETRIES}
        with openai.OpenAI(**options | self._connection()) as client:
            try:
                return _reply(complete(client))
            except openai.APITimeoutError:
                raise Unreachable(f"it did not answer within {self.timeout:g} s") from None
            except openai.APIStatusError as error:
                raise Unreachable(f"it answered with HTTP {error.status_code}") from None
            except openai.APIConnectionError:
                raise Unreachable("it could not be reached") from None
            except (openai.OpenAIError, AttributeError, LookupError, TypeError, ValueError):
                raise Unreachable("its answer was not a chat completion") from None

    def close(self) -> None:
        """Called when a run has no more to ask."""

    def _connection(self) -> dict[str, Any]:
        return {"base_url": self.url}

    def _complete(self, client: Any, messages: list[Message], schema: dict[str, Any], max_tokens: int) -> Any:
        import openai

        wanted = {"type": "json_schema", "json_schema": {"name": "reply", "strict": True, "schema": portable(schema)}}
        while True:
            options = {"max_completion_tokens" if "max_tokens" in self._refused else "max_tokens": max_tokens}
            options |= {} if "temperature" in self._refused else {"temperature": 0}
            try:
                return client.chat.completions.create(
                    model=self.model, messages=messages, response_format=wanted, **options
                )
            except openai.BadRequestError as error:
                named = {name for name in ("max_tokens", "temperature") if name in error.message} - self._refused
                if not named:
                    raise
                self._refused |= named


class CommandEndpoint(Endpoint):
    """Only the machine's owner names one: on the command line, or in the environment."""

    def __init__(self, writer: str) -> None:
        super().__init__(writer, Path(agents.arguments(writer)[0]).name, "", _timeout(COMMAND_TIMEOUT))

    def ask(self, messages: list[Message], schema: dict[str, Any], max_tokens: int) -> LlmReply:
        turns = "\n\n".join(f"{message['role']}: {message['content']}" for message in messages)
        return LlmReply(self.say(f"{turns}\n\nassistant:"), is_whole=True, tokens=None)

    def say(self, prompt: str) -> str:
        try:
            return agents.reply(self.url, prompt, self.timeout)
        except agents.NoReply as error:
            raise Unreachable(str(error)) from None


def _timeout(default: float) -> float:
    given = os.environ.get("MEMCONSOLE_LLM_TIMEOUT", "")
    if given and not given.replace(".", "", 1).isdigit():
        raise UserError("MEMCONSOLE_LLM_TIMEOUT is a number of seconds.")
    return float(given or default)


def unfenced(reply: str) -> str:
    found = _FENCED.fullmatch(reply.strip())
    return found[1] if found else reply


def json_in(reply: str) -> str:
    """A command, or an endpoint that ignores the schema, may put a fence or a sentence round it."""
    return reply[max(reply.find("{"), 0) : reply.rfind("}") + 1]


def portable(schema: Any) -> Any:
    """The schema with only the keywords that every provider accepts."""
    if isinstance(schema, list):
        return list(map(portable, schema))
    if not isinstance(schema, dict):
        return schema
    return {
        keyword: {name: portable(inner) for name, inner in value.items()}
        if keyword in ("properties", "$defs")
        else portable(value)
        for keyword, value in schema.items()
        if keyword in SCHEMA_KEYWORDS
    }


def _reply(completion: Any) -> LlmReply:
    choice, usage = completion.choices[0], completion.usage
    said = choice.message.content or ""
    text = _THOUGHT.sub("", said)
    counted = usage and usage.completion_tokens_details and usage.completion_tokens_details.reasoning_tokens
    shown = any(getattr(choice.message, name, None) for name in ("reasoning", "reasoning_content"))
    was_thinking = bool(counted or shown or text != said or not text)
    return LlmReply(text, choice.finish_reason != "length", usage.total_tokens if usage else None, was_thinking)
