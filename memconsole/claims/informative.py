"""Which sentences of a raw event are worth keeping, by their wording."""

import re

from memconsole.claims import classes, lexicon
from memconsole.claims.split import split
from memconsole.claims.tokens import EXACT, UNSPACED, is_english, tokenize
from memconsole.claims.words import content

# An event that says more than this is a document, and should be imported. Its first sentences are kept.
MOST_SENTENCES = 30
FEWEST_WORDS = 2

_ASIDES = re.compile(
    r"^(?:(?:by the way|btw|anyway|also|oh|well|so|okay|ok|yes|yeah|and|but|plus|actually|honestly|thanks)\b[,!]? )+",
    re.I,
)
_ABOUT_THE_TALK = re.compile(
    r"^(?:that(?:['’]s| is| was| sounds| makes| helps)|th(?:ose|ese) (?:are|sound)|sounds|thank|great|good (?:idea|point|to)"
    r"|(?:please |just )?(?:tell|give|show|help|let) me|let['’]s|let us|here (?:is|are)|here['’]s|feel free|happy to|sorry"
    r"|(?:I['’]d|I would) be happy|I hope (?:this|that)|I appreciate|I apologi[sz]e|I(?:['’]m| am) (?:glad|sorry|happy to help)"
    r"|I(?:['’]ll| will) (?:definitely |be sure to |make sure to )?(?:keep|check|give|try|look|take a look)|I was wondering|as an AI)\b",
    re.I,
)
_OUTCOME = re.compile(r"\b(?:error|exception|fail\w*|denied|timed? ?out|refused|succe\w+|passed)\b", re.I)


def sentences(text: str, *, by_user: bool) -> tuple[list[str], int]:
    """The informative ones, and how many were dropped. One that leans on the sentence before stays with it."""
    kept: list[str] = []
    claims, dropped, follows_kept = split(re.sub(r"(?<!\n)\n(?=[^\s`-])", "\n\n", text)), 0, False
    for claim in claims:
        sentence = _ASIDES.sub("", claim.text)
        is_kept = not claim.is_code and len(kept) < MOST_SENTENCES and _informs(sentence, by_user)
        if is_kept and follows_kept and tokenize(sentence)[0].key in lexicon.BACK_REFERENCES:
            kept[-1] += f" {sentence}"
        elif is_kept:
            kept.append(sentence if sentence == claim.text else sentence[0].upper() + sentence[1:])
        dropped, follows_kept = dropped + (not is_kept), is_kept
    return kept, dropped


def _informs(sentence: str, by_user: bool) -> bool:
    """A user's own words count unless they are filler. An assistant or a tool must say something specific."""
    words = content(sentence)
    if sentence.endswith(("?", "？", ":")) or classes.is_chatter(sentence) or not words:
        return False
    if not is_english(sentence):
        return len(words) > FEWEST_WORDS or len(re.findall(f"[{UNSPACED}]", sentence)) > 2 * FEWEST_WORDS
    is_specific = any(token.kind in EXACT for token in words)
    if _ABOUT_THE_TALK.match(sentence):
        return by_user and is_specific and len(words) > 2 * FEWEST_WORDS
    if by_user:
        return len(words) >= FEWEST_WORDS or is_specific or classes.protection(sentence) is not None
    return len(words) >= FEWEST_WORDS and (is_specific or _OUTCOME.search(sentence) is not None)
