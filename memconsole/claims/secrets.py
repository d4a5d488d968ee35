"""Finding and masking secrets in text. It knows common shapes, and is best-effort."""

import re
from functools import lru_cache
from typing import NamedTuple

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

MASK = "[secret]"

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
_SHAPES = {
    "password in a URL": r"://[^\s:/@]{0,200}:(?P<secret>(?![$<{\[*])[^\s/]{3,200})@",
    "private key": r"(?s)-----BEGIN [A-Z ]{0,30}PRIVATE KEY.*?(?:-----END [A-Z ]{0,30}-----|\Z)",
    "web token": r"\beyJ[\w-]{10,2000}\.[\w-]{10,4000}\.[\w-]{10,}",
    "API key": r"\bsk-(?=[\w-]{0,100}\d)[\w-]{24,}",
    "bearer token": rf"\bBearer {_VALUE}",
    "password or key": rf"""(?i)(?:password|passwd|secret|token|(?:api|access|secret)[ _-]?key)["'`]?"""
    rf"""(?: ?[=:] ?| is )["'`]?{_VALUE}""",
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
    )
    return tuple(sorted(found))


def mask(text: str) -> str:
    pieces, position = [], 0
    for secret in find(text):
        if secret.start >= position:
            pieces += [text[position : secret.start], MASK]
        position = max(position, secret.end)
    return "".join([*pieces, text[position:]])
