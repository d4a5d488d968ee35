"""A language model: any OpenAI-compatible endpoint, through the official client, or a command."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from memconsole.core.errors import UserError
from memconsole.core.text import tokens_in
from memconsole.ml import agents
from memconsole.ml.agents import Unreachable as Unreachable

DEFAULT_TIMEOUT, COMMAND_TIMEOUT = 60.0, 300.0
# The client waits as long as a 429's Retry-After says, up to two minutes. It also repeats a time-out or a 5xx.
RETRIES = 2
# What OpenAI's and Anthropic's strict modes both accept. A reply is checked against the rest when it arrives.
SCHEMA_KEYWORDS = frozenset(
    {"type", "properties", "required", "additionalProperties", "items", "enum", "anyOf", "$ref", "$defs"}
)
# The least context that an Ollama gives by default. It silently drops the start of a prompt that is longer.
OLLAMA_CONTEXT = 2_048
# Dense notes can take this many times the tokens that `tokens_in` estimates.
TOKEN_MARGIN = 2

_THOUGHT = re.compile(r"^\s*<think>.*?(?:</think>\s*|\Z)", re.DOTALL)
_FENCED = re.compile(r"```\w*\n((?:(?!```).)*)\n```", re.DOTALL)

Message = dict[str, str]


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
    _is_ollama: bool | None = None
    _context: int = OLLAMA_CONTEXT  # it only grows, since Ollama loads the model again for each new size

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

    def say(self, prompt: str) -> str:
        """A reply in free text."""
        return self.ask([{"role": "user", "content": prompt}], None, 0).text

    def ask(self, messages: list[Message], schema: dict[str, Any] | None, max_tokens: int) -> LlmReply:
        """Without a schema the reply is free, and is taken to be no longer than the prompt."""
        import openai

        # Without a key of ours the client would send OPENAI_API_KEY, which may be meant for another host.
        options: dict[str, Any] = {"api_key": self.key or "none", "timeout": self.timeout, "max_retries": RETRIES}
        asked = sum(tokens_in(message["content"]) for message in messages)
        while self._context < TOKEN_MARGIN * asked + (max_tokens or asked):
            self._context *= 2
        with openai.OpenAI(**options | self._connection()) as client:
            try:
                if self._context > OLLAMA_CONTEXT and self._runs_ollama(client):
                    return self._chat(client, messages, schema, max_tokens)
                return _reply(self._complete(client, messages, schema, max_tokens))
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

    def _runs_ollama(self, client: Any) -> bool:
        import openai

        if self._is_ollama is None:
            try:
                found = client.get(str(client.base_url.join("../api/tags")), cast_to=object, options={"max_retries": 0})
            except openai.APIStatusError:
                found = None
            self._is_ollama = isinstance(found, dict) and "models" in found
        return self._is_ollama

    def _chat(self, client: Any, messages: list[Message], schema: dict[str, Any] | None, max_tokens: int) -> LlmReply:
        """Ollama's own route, since the compatible one cannot size the context. What does not fit is refused."""
        options = {"num_ctx": self._context, "num_predict": max_tokens or -1, "temperature": 0}
        body = {"model": self.model, "messages": messages, "format": portable(schema), "options": options}
        body |= {"stream": False, "truncate": False, "shift": False}
        found = client.post(str(client.base_url.join("../api/chat")), cast_to=object, body=body)
        tokens = found.get("prompt_eval_count", 0) + found.get("eval_count", 0)
        return _said(found["message"]["content"], found["done_reason"], tokens, found["message"].get("thinking"))

    def _complete(self, client: Any, messages: list[Message], schema: dict[str, Any] | None, max_tokens: int) -> Any:
        import openai

        if not schema:
            return client.chat.completions.create(model=self.model, messages=messages)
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

    def ask(self, messages: list[Message], schema: dict[str, Any] | None, max_tokens: int) -> LlmReply:
        return LlmReply(self.say(as_prompt(messages)), is_whole=True, tokens=None)

    def say(self, prompt: str) -> str:
        return agents.reply(self.url, prompt, self.timeout)


def _timeout(default: float) -> float:
    given = os.environ.get("MEMCONSOLE_LLM_TIMEOUT", "")
    if given and not given.replace(".", "", 1).isdigit():
        raise UserError("MEMCONSOLE_LLM_TIMEOUT is a number of seconds.")
    return float(given or default)


def as_prompt(messages: list[Message]) -> str:
    turns = "\n\n".join(f"{message['role']}: {message['content']}" for message in messages)
    return f"{turns}\n\nassistant:"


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
    counted = usage and usage.completion_tokens_details and usage.completion_tokens_details.reasoning_tokens
    shown = any(getattr(choice.message, name, None) for name in ("reasoning", "reasoning_content"))
    return _said(choice.message.content or "", choice.finish_reason, usage and usage.total_tokens, counted or shown)


def _said(content: str, why_ended: str, tokens: int | None, thought: object) -> LlmReply:
    text = _THOUGHT.sub("", content)
    return LlmReply(text, why_ended != "length", tokens, was_thinking=bool(thought or text != content or not text))
