"""What kind of statement a text is, by its wording: one that must not fade, a decision, or chatter."""

import re

from memconsole.core.text import split_heading
from memconsole.core.vocabulary import Protection
from memconsole.text import lexicon

_SOMEONE = r"(?:my|their|his|her|(?:user|customer|client|patient)['’]s)"
_PARTIES = r"(?:customer|client|account|tenant|user|patient|workspace|organi[sz]ation)"
# In the order in which they are tried. A false match costs little: the memory stays strong until someone unprotects it.
_PROTECTED = {
    Protection.REMEMBER: (
        r"remember (?:this|that)\b|(?:please|always) remember\b|^remember[:,]",
        r"(?:do not|don['’]t|never) forget\b",
    ),
    Protection.SAFETY: (
        r"allerg|anaphyla|epi-?pen\b|(?:gluten|lactose|dairy)[ -]intoleran|intolerant (?:of|to)\b|co?eliac\b",
        r"diabet|epilep|asthma|pacemaker\b|blood (?:type|group|thinner)|medication\b|insulin\b|takes \d+ ?mg\b",
        r"is pregnant\b|wheelchair\b|emergency contact\b",
    ),
    Protection.BOUNDARY: (
        rf"(?:never|not|don['’]t)(?: be)? (?:share|disclose|reveal|mix|expose)\w*\b.{{0,80}}\b{_PARTIES}",
        rf"{_PARTIES}.{{0,80}}\b(?:never|not)(?: be)? (?:shared|disclosed|revealed|mixed)\b",
        rf"keep\b.{{0,60}}\b{_PARTIES}.{{0,60}}\b(?:separate|apart)\b|under (?:an )?NDA\b",
    ),
    Protection.IDENTITY: (
        rf"{_SOMEONE} (?:(?:full|first|last|legal|preferred) )?(?:name|pronouns|date of birth) (?:is|are)\b",
        r"(?:user|customer|client) (?:is (?:called|named)|goes by|was born on)\b",
        r"call me\b(?! (?:at|on|back|if|when))|uses (?:he|she|they)/\w+ pronouns\b",
    ),
    Protection.PREFERENCE: (
        r"prefers\b|I prefer\b|(?:always|never) (?:wants?|likes?|eats?|drinks?)\b",
        r"(?:is|am|I['’]m) (?:a )?(?:vegan|vegetarian|pescatarian|teetotal)",
    ),
    Protection.PROJECT: (
        r"(?:current|active|ongoing) project\b",
        r"(?:is|am|are|I['’]m) currently (?:working on|building)\b",
    ),
}
_PATTERNS = {kind: re.compile(rf"\b(?:{'|'.join(shapes)})", re.I | re.M) for kind, shapes in _PROTECTED.items()}
_PASSING = re.compile(r"\b(?:today|tonight|this (?:time|morning|afternoon|evening|week)|for now|just once)\b", re.I)

# PostgreSQL's syntax, since pins are suggested by a query.
DECISION = r"\m(decided|agreed (to|that|on)|chose|settled on|ruled out|decision( is|:|\*))"

_PLEASANTRIES = lexicon.words(
    "hi hello hey hiya greetings good morning afternoon evening night bye goodbye cheers thanks thank thx ty ok okay "
    "sure yes yeah yep nope no great cool nice awesome perfect lol haha hmm oh ah wow please sorry welcome brb noted"
)
# Words that can stand around a pleasantry without saying anything more.
_AROUND = lexicon.words(
    "a all and again are as be been can care day do doing else for going got have help helps how i i'm is it it's "
    "later let let's lot makes me meet much now one problem really right sec second see sense so soon sounds take "
    "talk that that's the there this to today too very was well what what's will with worries you you're your "
    "user assistant agent said says replied anything just"
)
_PLEASANT_PHRASES = re.compile(r"\b(?:how are you|see you|talk soon|got it|makes sense|take care|greeted|thanked)\b")


def protection(text: str, said: str = "") -> Protection | None:
    """`said` is what the user said when it was written, which can ask for it to be remembered."""
    if _PATTERNS[Protection.REMEMBER].search(said):
        return Protection.REMEMBER
    for kind, pattern in _PATTERNS.items():
        if pattern.search(text) and not (kind == Protection.PREFERENCE and _PASSING.search(text)):
            return kind
    return None


def is_chatter(text: str) -> bool:
    """A greeting, thanks or acknowledgement, and nothing else. Under a heading, even "No" can be an answer."""
    lowered = text.lower().replace("’", "'")
    words = set(re.findall(r"[\w']+", _PLEASANT_PHRASES.sub("ok", lowered)))
    return bool(words & _PLEASANTRIES) and words <= _PLEASANTRIES | _AROUND and not split_heading(text)[0]
