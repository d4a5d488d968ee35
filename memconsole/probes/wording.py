"""The better-worded probe: a real question, written by a small model and kept only if it survives a round trip."""

from memconsole.claims import lexicon
from memconsole.claims.keywords import keywords
from memconsole.claims.tokens import Kind, is_english, tokenize
from memconsole.claims.words import content
from memconsole.ml import questions
from memconsole.probes.cloze import LONGEST_ANSWER_WORDS, Draft, gives_away, ranked_drafts, with_context

# The model is erratic, so each claim gets a try at each prompt.
PROMPTS = (
    "Context: {claim}\nAnswer: {answer}\nGenerate the question:",
    "Generate a question about this sentence: {claim}",
)
# Words that a question may add to those of its claim. Any other was invented.
ASKING_WORDS = keywords("name kind type many much long often time")
# A question needs this many words of its claim, or it could be about any memory.
MIN_CUES = 2
MIN_CUE_SHARE = 0.3
MIN_READER_CONFIDENCE = 0.4
LONGEST_CLAIM_CHARS = 400


def word(text: str) -> Draft | None:
    """A question on the memory's main claim, or None if the model wrote no sound one."""
    for cloze in ranked_drafts(text)[:1]:
        claim = cloze.claim
        if len(claim.text) > LONGEST_CLAIM_CHARS or not is_english(claim.text):
            return None
        sentence = claim.text.replace("`", "").strip(f"{lexicon.MARKS} ")
        prompts = [prompt.format(claim=sentence, answer=cloze.answer.strip("`")) for prompt in PROMPTS]
        for question in dict.fromkeys(questions.ask(prompts)):
            answer = _round_trip(question, sentence)
            # Two methods that pick the same answer independently seldom share a mistake.
            if answer and keywords(answer) & keywords(cloze.answer):
                return Draft(with_context(claim, question[0].upper() + question[1:], answer), answer, claim)
    return None


def _round_trip(question: str, sentence: str) -> str | None:
    """The answer that a reader finds in the sentence, if the question is a fair one."""
    cues, known = keywords(question) - ASKING_WORDS, keywords(sentence)
    if not question.endswith("?") or not cues <= known or len(cues) < MIN_CUES:
        return None
    said = [token.key for token in content(question)]
    if len(said) > len(set(said)) or len(cues) < MIN_CUE_SHARE * len(known):  # it stutters, or it is vague
        return None
    if _is_negative(question) != _is_negative(sentence):  # "When do we deploy?" of "Never deploy on Fridays"
        return None
    answer, confidence = questions.answer(question, sentence)
    is_short = 0 < len(answer.split()) <= 2 * LONGEST_ANSWER_WORDS
    is_new = bool(keywords(answer)) and not gives_away(question, answer) and not keywords(answer) & cues
    return answer if confidence >= MIN_READER_CONFIDENCE and is_short and is_new else None


def _is_negative(text: str) -> bool:
    return any(token.kind == Kind.QUALIFIER and token.key == "negation" for token in tokenize(text))
