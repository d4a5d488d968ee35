"""Telling a greeting or an acknowledgement by its words, on a write that has no time for a model."""

import re

from memconsole.core.text import split_heading
from memconsole.text import lexicon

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


def is_chatter(text: str) -> bool:
    """A greeting, thanks or acknowledgement, and nothing else. Under a heading, even "No" can be an answer."""
    lowered = text.lower().replace("’", "'")
    words = set(re.findall(r"[\w']+", _PLEASANT_PHRASES.sub("ok", lowered)))
    return bool(words & _PLEASANTRIES) and words <= _PLEASANTRIES | _AROUND and not split_heading(text)[0]
