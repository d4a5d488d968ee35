"""How memory text, times and diffs are shown. Everything here escapes first and marks up afterwards."""

import re
from datetime import datetime
from difflib import SequenceMatcher
from typing import Any
from uuid import UUID

from django import template
from django.contrib.humanize.templatetags.humanize import naturaltime
from django.urls import reverse
from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe

from consolidation import explain
from memconsole.access import names
from memconsole.core.decay import Fading
from memconsole.core.text import pieces, split_heading
from memconsole.evaluation import reports
from memconsole.files.formats.folders import MARKDOWN
from memconsole.health import alerts, sources
from memconsole.health.inbox import Inbox
from memconsole.probes.cloze import BLANK
from memconsole.probes.models import CHECK_WRITER, Probe, StatusChange
from memconsole.store import figures
from memconsole.store.models import Memory, Source, Space
from memconsole.text.screening import secrets
from memconsole.web import glossary, navigation
from reviews import queues
from reviews.today import Day

register = template.Library()
register.filter("coverage", explain.coverage)
register.filter("grounding", explain.grounding)
register.filter("is_mended", alerts.is_mended)
register.filter("may_lag", figures.may_lag)
register.filter("floor", reports.floor)
register.filter("groups", navigation.groups)
register.filter("switcher", navigation.switcher)
register.filter("masked", secrets.mask)
register.filter("plainly", glossary.plainly)
register.filter("explained", glossary.explained)
register.simple_tag(glossary.linked, name="term")

# Comparing words takes quadratic time, so longer texts are shown whole.
DIFFED_WORDS = 3_000
HISTORY_SHOWN = 8
SOURCES_SHOWN = 3
TONES = {
    "good": ("passing", "passed", "landed", "would land", "approved", "admitted"),
    "bad": ("failing", "failed", "refused", "error"),
    "warn": ("held", "would be held", "unverified", "weak", "faded", "quarantined", "inconclusive"),
}
_MARKUP = re.compile(
    r"```[^\n`]*\n(?P<block>.*?)\n?```\n?|`(?P<code>[^`\n]+)`|\*\*(?P<b>[^*\n]+)\*\*|~~(?P<s>[^~\n]+)~~"
    r"|(?<![\w*/.])(?P<mark>[*_])(?=\w)(?!_)(?P<i>[^*_`\n]+)(?<=[\w.!?:)])(?P=mark)(?![\w*/])"
    r"|(?<!!)\[(?P<link>[^\[\]\n]+)\]\((?P<address>[^()\s]+)\)",
    re.S,
)


@register.simple_tag(takes_context=True)
def to(context: Any, name: str, *arguments: object) -> str:
    """A page of the space that is open."""
    return reverse(name, args=[context["request"].space.name, *arguments])


@register.simple_tag
def inbox_of(space: Space, day: Day) -> Inbox:
    """Gives the inbox to the review page, whose package lies below the alerts and cannot import them."""
    alerts.catch_up(space)
    return Inbox(space, day)


@register.filter
def prose(text: str) -> SafeString:
    """Shows code, emphasis and links as such. Images and HTML stay text, and a link leads nowhere."""
    return mark_safe(_MARKUP.sub(_marked_up, escape(text)))


def _marked_up(found: re.Match[str]) -> str:
    if found["block"] is not None or found["code"]:
        return f"<code>{found['code']}</code>" if found["code"] else f'<code class="block">{found["block"]}</code>'
    tag = next(name for name in ("b", "s", "i", "link") if found[name])
    inner = _MARKUP.sub(_marked_up, found[tag])
    return f'<u title="{found["address"]}">{inner}</u>' if tag == "link" else f"<{tag}>{inner}</{tag}>"


@register.simple_tag
def with_lost_words(text: str, finding: Any) -> SafeString:
    """A text that quotes a finding's claim, with the claim's missing words marked."""
    start = text.find(finding["claim"])
    spans = [(start + first, start + last) for first, last in finding.get("spans", []) if start >= 0]
    shown = (format_html("<mark>{}</mark>" if is_lost else "{}", prose(one)) for one, is_lost in pieces(text, spans))
    return format_html_join("", "{}", ([piece] for piece in shown))


@register.filter
def memory_text(text: str, limit: int = 0) -> SafeString:
    if not text:
        return mark_safe('<span class="muted">(erased)</span>')
    heading, body = split_heading(text)
    body = f"{body[:limit]}…" if limit and len(body) > limit else body
    label = format_html('<span class="context">{}</span>', heading) if heading else ""
    return format_html('{}<span class="prose">{}</span>', label, prose(body))


@register.filter
def question(text: str) -> SafeString:
    context = re.match(r"\[(.+?)\] (?=.)", text)
    label = format_html('<span class="context">{}</span>', context[1]) if context else ""
    blank = '<span class="blank"><span class="hidden">blank</span></span>'
    return format_html("{}{}", label, mark_safe(prose(text[context.end() if context else 0 :]).replace(BLANK, blank)))


@register.filter
def ago(moment: datetime | None) -> str:
    if not moment:
        return ""
    relative = re.sub(r",.*?(?= ago| from now|$)", "", str(naturaltime(moment)))
    return format_html(
        '<time datetime="{}" title="{}">{}</time>', moment.isoformat(), f"{moment:%d %b %Y, %H:%M:%S} UTC", relative
    )


@register.filter
def tone(status: str) -> str:
    return next((name for name, statuses in TONES.items() if status in statuses), "")


@register.filter
def who(actor: str) -> str:
    return "the fill-in-the-blank writer" if actor == str(CHECK_WRITER) else names.of_actor(actor)


@register.simple_tag
def marked(text: str, others: str | list[Any], tag: str) -> SafeString:
    """The text, with the words that the other text lacks inside `tag` (del or ins)."""
    other = others if isinstance(others, str) else "\n".join(shown["text"] for shown in others)
    ours, theirs = (re.findall(r"\w+\s*|\W\s*", side) for side in (text, other))
    if not other or len(ours) + len(theirs) > DIFFED_WORDS:
        return escape(text)
    matcher = SequenceMatcher(None, list(map(str.strip, ours)), list(map(str.strip, theirs)), autojunk=False)
    pieces = [(kind, "".join(ours[start:end])) for kind, start, end, _, _ in matcher.get_opcodes() if start < end]
    return format_html_join("", "{}", ([_tagged(piece, "" if kind == "equal" else tag)] for kind, piece in pieces))


def _tagged(piece: str, tag: str) -> str:
    words = piece.rstrip()
    return format_html("<{0}>{1}</{0}>{2}", tag, words, piece[len(words) :]) if tag else piece


@register.simple_tag
def strength_of(memory: Memory, fading: Fading | None) -> dict[str, Any] | None:
    if not fading or not memory.is_current or memory.protection:
        return None
    return {"value": fading.strength(memory.life), "has_faded": fading.has_faded(memory.life)}


@register.filter
def token(probe: Probe) -> str:
    return queues.PROBES.item(probe).token


@register.filter
def history(probe: Probe) -> list[StatusChange]:
    return list(probe.history.order_by("-id")[:HISTORY_SHOWN])[::-1]


@register.filter
def latest_sources(memory: Memory) -> list[Source]:
    return list(memory.sources.order_by("-id")[:SOURCES_SHOWN])


@register.filter
def file_of(memory: Memory) -> str:
    """In a space that watches files."""
    cited = latest_sources(memory) if sources.of(memory.space) else []
    return next((source.ref for source in cited if source.ref.endswith(MARKDOWN)), "")


@register.filter
def unkept(findings: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [finding for finding in findings if finding["verdict"] != "kept"]


@register.filter
def outcome(unkept: list[dict[str, Any]], fault: str) -> str:
    """Words the result of the gate's check for what is `fault` (lost, or invented), from the findings not kept."""
    opening = {"good": "Nothing is", "warn": "Something may be", "bad": "Something is"}[outcome_tone(unkept)]
    return f"{opening} {fault}"


@register.filter
def outcome_tone(unkept: list[dict[str, Any]]) -> str:
    if not unkept:
        return "good"
    return "warn" if all(finding.get("unsure") for finding in unkept) else "bad"


@register.filter
def doubts(report: dict[str, Any]) -> list[dict[str, Any]]:
    return list({finding["claim"]: finding for finding in reversed(explain.doubts(report))}.values())[::-1]


@register.simple_tag(takes_context=True)
def retrieved(context: Any, result: dict[str, Any]) -> list[dict[str, Any]]:
    """The memories that a probe's result names, in rank order, and whether each supported a claim."""
    ids = result.get("retrieved", [])
    memories = context["request"].space.memories.in_bulk(ids)
    evidence = {
        i for finding in result.get("findings", []) if finding["verdict"] == "kept" for i in finding["memory_ids"]
    }
    return [{"memory": memories[UUID(i)], "supports": i in evidence} for i in ids]
