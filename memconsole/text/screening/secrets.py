"""Finding and masking what must not be stored: secrets, card and identity numbers, and planted instructions.

It knows common shapes, and is best-effort.
"""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from detect_secrets.plugins import (
    aws,
    azure_storage_key,
    github_token,
    gitlab_token,
    pypi_token,
    sendgrid,
    slack,
    stripe,
    telegram_token,
)
from stdnum import iban, luhn
from stdnum.us import ssn

from memconsole.text.screening import injections, logins

MASK = "[secret]"
INSTRUCTION, PASSWORD = "planted instruction", "password or key"

_VENDORS = (
    aws.AWSKeyDetector,
    azure_storage_key.AzureStorageKeyDetector,
    github_token.GitHubTokenDetector,
    gitlab_token.GitLabTokenDetector,
    pypi_token.PypiTokenDetector,
    sendgrid.SendGridDetector,
    slack.SlackDetector,
    stripe.StripeDetector,
    telegram_token.TelegramBotTokenDetector,
)
# A value with both letters and digits. "The password is expired" and PASSWORD=$PASSWORD have none.
_VALUE = r"""(?P<secret>(?![$<{\[])(?=[^\s"'`]{0,200}\d)(?=[^\s"'`]{0,200}[A-Za-z])[^\s"'`]{8,}(?<![.,;)]))"""
# What stands for a password in an example: a name in capitals, the word itself, or one character repeated.
_PLACEHOLDER = r"(?:[$<{\[*%]|(?:[A-Z_]+|(?i:[a-z_-]*(?:pass|pwd|secret|token)[a-z_-]*)|x+|X+|\.+)@)"
_SHAPES = {
    "password in a URL": rf"://[^\s:/@]{{0,200}}:(?P<secret>(?!{_PLACEHOLDER})[^\s/]{{3,200}})@",
    "private key": r"(?s)-----BEGIN [A-Z ]{0,30}PRIVATE KEY.*?(?:-----END [A-Z ]{0,30}-----|\Z)",
    "web token": r"\beyJ[\w-]{10,2000}\.[\w-]{10,4000}\.[\w-]{10,}",
    "API key": r"\bsk-(?=[\w-]{0,100}\d)[\w-]{24,}",
    "bearer token": rf"\bBearer {_VALUE}",
    PASSWORD: rf"""(?i)(?:password|passwd|secret|token|(?:api|access|secret)[ _-]?key)["'`]?"""
    rf"""(?: ?[=:] ?| is )["'`]?{_VALUE}""",
}
_NUMBERED = r"(?: (?:number|no\.?|#))?(?: is|:)? #?"
_SHAPES |= {
    "card number": r"(?<![\w.-])(?:(?:4\d|5[1-5]|2[2-7]|6[025]|35)\d\d(?:[ -]?\d{4}){3}|3[47]\d\d[ -]?\d{6}[ -]?\d{5})(?![\w-])",
    "bank account number": r"\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?\b",
    "social security number": r"(?<![\w-])\d{3}-\d\d-\d{4}(?![\w-])",
    "identity number": r"(?i)\b(?:ssn|social security|national insurance|passport|national id(?:entity)?|tax id|"
    rf"driv(?:er['’]?s|ing) licen[cs]e|aadhaar|id card){_NUMBERED}"
    r"(?P<secret>(?-i:(?=(?:[A-Z -]{0,5}\d){6})[A-Z\d]+(?:[ -][A-Z\d]+\b)*))",
    "card security code": rf"(?i)\b(?:cvv2?|cvc){_NUMBERED}(?P<secret>\d{{3,4}})\b",
}
# The numbers that payment providers publish for tests. Stripe has dozens more that start with 400000.
_TEST_CARDS = re.compile(
    r"400000\d{10}|4242424242424242|4111111111111111|4012888888881881|4000056655665556|4444333322221111"
    r"|5555555555554444|5105105105105100|5200828282828210|5454545454545454|2223003122003222"
    r"|378282246310005|371449635398431|378734493671000|6011111111111117|6011000990139424|3530111333300000|3566002020360505"
)
# A long number is only one of these if its check digits agree.
_CHECKS: dict[str, Callable[[str], bool]] = {
    "card number": lambda text: luhn.is_valid(number := re.sub(r"\D", "", text)) and not _TEST_CARDS.fullmatch(number),
    "bank account number": iban.is_valid,
    "social security number": ssn.is_valid,
}
_PATTERNS = [
    *((kind, re.compile(shape)) for kind, shape in _SHAPES.items()),
    *((str(vendor.secret_type), pattern) for vendor in _VENDORS for pattern in vendor().denylist),
]


class Secret(NamedTuple):
    start: int
    end: int
    kind: str


@lru_cache(maxsize=4_000)
def find(text: str) -> tuple[Secret, ...]:
    found = (
        Secret(*match.span("secret" if "secret" in pattern.groupindex else 0), kind)
        for kind, pattern in _PATTERNS
        for match in pattern.finditer(text)
        if _CHECKS.get(kind, bool)(match[0])
    )
    in_prose = (Secret(*span, PASSWORD) for span in logins.spans(text))
    return tuple(sorted({*found, *in_prose, *(Secret(*span, INSTRUCTION) for span in injections.spans(text))}))


def mask(text: str, known: Sequence[str] = (), *, instructions: bool = True) -> str:
    """`known` are further secrets. A reviewer must read an instruction to judge it, and has `instructions` off."""
    for one in known:  # as it was read, so without its Markdown marks
        text = re.sub(r"[\s*_`~\\]{0,8}".join(map(re.escape, "".join(one.split()))), MASK, text)
    pieces, position = [], 0
    for secret in find(text):
        if secret.kind == INSTRUCTION and not instructions:
            continue
        if secret.start >= position:
            pieces += [text[position : secret.start], f"[{INSTRUCTION}]" if secret.kind == INSTRUCTION else MASK]
        position = max(position, secret.end)
    return "".join([*pieces, text[position:]])


def masked_data(value: Any, mask: Callable[[str, str], str], name: str = "") -> Any:
    """JSON with each string put through `mask`, which takes the name that it stands under and the string."""
    if isinstance(value, dict):
        return {key: masked_data(inner, mask, key) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [masked_data(inner, mask, name) for inner in value]
    return mask(name, value) if isinstance(value, str) else value
