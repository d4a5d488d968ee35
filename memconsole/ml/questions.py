"""Models that word a question about a sentence, and answer one from it."""

import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from memconsole.launcher.guard import LOWEST_PRIORITY
from memconsole.ml import kernels
from memconsole.ml.hub import Model
from memconsole.ml.serving import served

MAX_INPUT_TOKENS = 192
MAX_QUESTION_TOKENS = 32
MAX_ANSWER_TOKENS = 12


def _load_asker(path: str) -> Any:
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    return AutoTokenizer.from_pretrained(path), kernels.with_onednn(AutoModelForSeq2SeqLM.from_pretrained(path))


def _load_reader(path: str) -> Any:
    from transformers import AutoModelForQuestionAnswering, AutoTokenizer

    return AutoTokenizer.from_pretrained(path), kernels.with_onednn(AutoModelForQuestionAnswering.from_pretrained(path))


ASKER = Model("google/flan-t5-small", _load_asker)
READER = Model("deepset/roberta-base-squad2", _load_reader)


def _stand_back() -> None:
    if sys.platform == "linux":  # elsewhere a priority is the whole process's
        os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), LOWEST_PRIORITY)


# Wording questions can take hours and is never urgent, so it gets only the processor time that is left.
_SPARE_TIME = ThreadPoolExecutor(1, initializer=_stand_back)


@served
def ask(prompts: list[str]) -> list[str]:
    return _SPARE_TIME.submit(_ask, prompts).result()


@served
def answer(question: str, passage: str) -> tuple[str, float]:
    """The span of the passage that answers best, and its probability against all others and "no answer"."""
    return _SPARE_TIME.submit(_answer, question, passage).result()


@served
def unload() -> None:
    ASKER.unload()
    READER.unload()


def _ask(prompts: list[str]) -> list[str]:
    with ASKER.use() as (tokenizer, model):
        kernels.keep_to_one_core()
        inputs = tokenizer(
            list(prompts), return_tensors="pt", padding=True, truncation=True, max_length=MAX_INPUT_TOKENS
        )
        written = model.generate(**inputs, max_new_tokens=MAX_QUESTION_TOKENS, do_sample=False)
        return list(tokenizer.batch_decode(written, skip_special_tokens=True))


def _answer(question: str, passage: str) -> tuple[str, float]:
    with READER.use() as (tokenizer, model):
        import torch

        inputs = tokenizer(
            question, passage, return_tensors="pt", return_offsets_mapping=True, truncation=True,
            max_length=MAX_INPUT_TOKENS,
        )  # fmt: skip
        offsets = inputs.pop("offset_mapping")[0].tolist()
        with torch.inference_mode():
            logits = model(**inputs)
        in_passage = torch.tensor([part == 1 for part in inputs.sequence_ids()])
        starts, ends = (side[0].softmax(0) * in_passage for side in (logits.start_logits, logits.end_logits))
        spans = torch.outer(starts, ends).triu().tril(MAX_ANSWER_TOKENS)
        start, end = divmod(int(spans.argmax()), len(offsets))
        return passage[offsets[start][0] : offsets[end][1]].strip(), float(spans[start, end])
