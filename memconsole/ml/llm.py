"""Any OpenAI-compatible endpoint, through the official client."""

import os
from dataclasses import dataclass
from typing import Any

from memconsole.core.errors import UserError

DEFAULT_TIMEOUT = 60.0


class Unreachable(Exception):
    """The endpoint gave no reply. The message says why, and quotes nothing that was sent."""


@dataclass(frozen=True)
class Reply:
    text: str
    is_whole: bool
    tokens: int | None  # None if the endpoint does not say


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str
    key: str
    timeout: float

    @classmethod
    def configured(cls) -> "Endpoint | None":
        url, model, key, timeout = (
            os.environ.get(f"MEMCONSOLE_LLM_{n}", "") for n in ("URL", "MODEL", "KEY", "TIMEOUT")
        )
        if not url and not model:
            return None
        if not url or not model:
            raise UserError("An LLM needs both MEMCONSOLE_LLM_URL and MEMCONSOLE_LLM_MODEL.")
        if timeout and not timeout.replace(".", "", 1).isdigit():
            raise UserError("MEMCONSOLE_LLM_TIMEOUT is a number of seconds.")
        return cls(url, model, key, float(timeout or DEFAULT_TIMEOUT))

    def ask(self, instructions: str, data: str, schema: dict[str, Any], max_tokens: int) -> Reply:
        import openai

        # Without a key of ours the client would send OPENAI_API_KEY, which may be meant for another host.
        with openai.OpenAI(
            base_url=self.url, api_key=self.key or "none", timeout=self.timeout, max_retries=0
        ) as client:
            try:
                completion = client.chat.completions.create(
                    model=self.model,
                    messages=[{"role": "system", "content": instructions}, {"role": "user", "content": data}],
                    response_format={
                        "type": "json_schema",
                        "json_schema": {"name": "reply", "strict": True, "schema": schema},
                    },
                    temperature=0,
                    max_tokens=max_tokens,
                )
                choice = completion.choices[0]
                tokens = completion.usage.total_tokens if completion.usage else None
                return Reply(choice.message.content or "", choice.finish_reason != "length", tokens)
            except openai.APITimeoutError:
                raise Unreachable(f"it did not answer within {self.timeout:g} s") from None
            except openai.APIStatusError as error:
                raise Unreachable(f"it answered with HTTP {error.status_code}") from None
            except openai.APIConnectionError:
                raise Unreachable("it could not be reached") from None
            except (openai.OpenAIError, AttributeError, LookupError, TypeError, ValueError):
                raise Unreachable("its answer was not a chat completion") from None
