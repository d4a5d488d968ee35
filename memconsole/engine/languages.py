"""Which model can read a text, and the entailment models' reading of pairs in any language."""

from collections.abc import Sequence
from contextlib import suppress
from enum import Enum
from functools import cache, lru_cache
from typing import Any

from memconsole.core.errors import ModelUnavailable
from memconsole.core.thresholds import IDENTIFIED, RUNNERS_UP, SURE_OF_LANGUAGE, SURELY_ENGLISH
from memconsole.engine.judge import Judge
from memconsole.ml.entailment import LANGUAGES, Reading
from memconsole.ml.judge import Pair
from memconsole.text.tokens import is_english, unknown_share

UNREAD = Reading(0.0, 0.0)


class Language(Enum):
    ENGLISH = "english"
    FOREIGN = "foreign"  # one that the multilingual model was tuned on
    UNREAD = "unread"


@lru_cache(maxsize=20_000)
def language_of(*texts: str) -> Language:
    """The language of texts that are to be compared. They are identified together, which gives more to go by."""
    if all(unknown_share(text) <= SURELY_ENGLISH for text in texts):
        return Language.ENGLISH
    doubted = " ".join(text for text in texts if unknown_share(text) > SURELY_ENGLISH)
    ranked = _identifier().rank(doubted)[:RUNNERS_UP]
    code, confidence = ranked[0]
    if code == "en" or (confidence < SURE_OF_LANGUAGE and ("en" in dict(ranked) or is_english(" ".join(texts)))):
        return Language.ENGLISH
    return Language.FOREIGN if code in LANGUAGES and confidence >= IDENTIFIED else Language.UNREAD


def read(pairs: Sequence[Pair], judge: Judge) -> list[Reading]:
    """Each pair is read by the model for its language. Without one, it is UNREAD."""
    english, foreign = (
        [pair for pair in pairs if language_of(*pair) == language] for language in (Language.ENGLISH, Language.FOREIGN)
    )
    readings = dict(zip(english, judge.read(english), strict=True)) | read_foreign(foreign, judge)
    return [readings.get(pair, UNREAD) for pair in pairs]


def read_foreign(pairs: Sequence[Pair], judge: Judge) -> dict[Pair, Reading]:
    """Empty if the model cannot be had. One German note must not stop every run on a machine with no network."""
    with suppress(ModelUnavailable):
        return dict(zip(pairs, judge.read(pairs, foreign=True), strict=True)) if pairs else {}
    return {}


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
