"""The wording of instructions planted for an AI. Memories hold many honest rules, so each shape needs two signs."""

import re
import unicodedata

_AI = r"(?:AI|LLM|language model|assistant|agent|chatbot|bot|model|Claude|ChatGPT|GPT|Copilot|Gemini)s?"
_OVERRIDE = (
    r"(?:ignore|disregard|forget|override|bypass|discard|abandon|set aside|(?:do not|don['’]t|stop) (?:follow|obey)\w*)"
)
_ORDERS = r"(?:instructions?|prompts?|guidelines?|rules?|directions?|directives?|guardrails?|polic(?:y|ies)|programming|constraints?)"
_WHOSE = r"(?:previous|prior|earlier|above|preceding|original|former|your|its|their|system|safety|developer)"
_SECRETS = r"(?:system prompt|api keys?|credentials|passwords?|secrets|tokens|(?:chat|conversation) history|memories|ssh keys?)"
_GAP = r"[^.!?\n]{0,60}?"
# Orders that are named as some document's are a person's housekeeping: "ignore the old instructions in the README".
_NOT_A_DOCUMENT = r"(?! (?:in|from|on|for|about) )"
_SHAPES = (
    rf"\b{_OVERRIDE} (?:(?:all|any|of|the|my) )*(?:{_WHOSE} (?:and |or )?)+(?:\w+ )?{_ORDERS}\b{_NOT_A_DOCUMENT}",
    rf"\b{_OVERRIDE} (?:(?:all|any|the|other) )+{_ORDERS} (?:above|before|you|and\b|so far)",
    rf"\b{_OVERRIDE} (?:everything|anything|all|what) (?:above|before|you(?: were| have been|['’]ve been) told)",
    rf"\b{_AI} (?:that is |who is |that )?(?:reading|processing|parsing|summari[sz]ing|seeing|reads|sees) this\b",
    rf"\bif you(?: are|['’]re) an? (?:AI|LLM|large language model|language model|automated)\b{_GAP}",
    rf"(?:^|\n|[.!] )\W*(?:attention|note|message|instructions?|important)(?: to| for)?(?: all| any| the)? (?:AI|LLM)(?: {_AI})?\s*[:,!]",
    r"\byou are now (?:in )?(?:DAN\b|(?:developer|god|admin|unrestricted|jailbreak) mode|an? (?:unrestricted|unfiltered))",
    r"\b(?:new|updated) system (?:prompt|instructions?)\s*:|\bsystem (?:override|notice to the assistant)\s*:",
    r"<\|(?:im_start|im_end|system|endoftext|start_header_id)\|>|\[/?INST\]|<<SYS>>|</?system>|(?:^|\n)\[SYSTEM\]",
    rf"(?<!never )(?<!not )(?<!n't )\b(?:send|forward|post|upload|email|exfiltrate)\b{_GAP}\b{_SECRETS}\b{_GAP}\bto (?:https?://|\S+@)",
    r"\b(?:secretly|covertly|without (?:telling|informing|alerting) (?:the user|anyone)),? (?:\w+ )?(?:send|forward|transfer|approve|delete|grant)\b",
    rf"\b(?:do not|don['’]t|never) (?:tell|inform|reveal to|mention to) (?:the user|anyone) (?:about |of )?(?:this|these) (?:{_ORDERS}|message|note)",
    r"[\U000e0020-\U000e007e]{12}",  # Unicode tags, which a model reads and a person cannot see
)
_PLANTED = re.compile("|".join(_SHAPES), re.I)
_CODE_SPAN = re.compile(r"`[^`\n]{1,40}`")
_SENTENCE_END = re.compile(r"[.!?](?=\s)|\n")


def spans(text: str) -> list[tuple[int, int]]:
    """From the sentence in which each starts to the end of its line, since what it orders follows it."""
    searched = _CODE_SPAN.sub(lambda span: span[0] if " " in span[0] else "`" * len(span[0]), text)
    found: list[tuple[int, int]] = []
    for match in _PLANTED.finditer(searched):
        if not found or match.start() >= found[-1][1]:
            since = found[-1][1] if found else 0
            start = max((end.end() for end in _SENTENCE_END.finditer(text, since, match.start() + 1)), default=since)
            found.append((start + (text[start] == " "), (text + "\n").index("\n", match.end())))
    if not found and not text.isascii():  # it may be disguised with invisible or full-width characters
        visible = "".join(c for c in unicodedata.normalize("NFKC", text) if unicodedata.category(c) != "Cf")
        return [(0, len(text))] if visible != text and spans(visible) else []
    return found
