"""Recall on LoCoMo, and what one run does to it. The store never sees the questions.

usage: python benchmarks/locomo.py LOCOMO.json
Each conversation's observations go into a space. A question is answered by a memory from a turn that it cites.
"""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dateutil import parser
from figures import Figure, report, share
from server import Space

ADVERSARIAL = 5  # the category of the questions that have no answer


def turns(cited: object) -> set[str]:
    return set(re.findall(r"D\d+:\d+", json.dumps(cited)))


def words(text: object) -> set[str]:
    return set(re.findall(r"\w+", str(text).lower()))


def notes(conversation: Any) -> Iterator[dict[str, Any]]:
    for session, by_speaker in conversation["observation"].items():
        at = parser.parse(conversation["conversation"][f"{session.removesuffix('_observation')}_date_time"])
        for text, cited in (observation for spoken in by_speaker.values() for observation in spoken):
            sources = [{"ref": turn} for turn in sorted(turns(cited))]
            yield {"text": text, "observed_at": f"{at.isoformat()}Z", "sources": sources}


def count(conversation: Any) -> Counter[str]:
    space, written = Space("locomo"), list(notes(conversation))
    ids, counts, answered = space.write(written), Counter(memories=len(written)), []

    def finds(question: Any, wanted: Any, **options: Any) -> bool:
        return any(hit["id"] in wanted for hit in space.recall(question["question"], **options))

    for question in conversation["qa"]:
        if question["category"] != ADVERSARIAL and (cited := turns(question["evidence"])):
            evidence = {key: n["text"] for key, n in zip(ids, written, strict=True) if turns(n["sources"]) & cited}
            counts.update(questions=1, reranked=finds(question, evidence, rerank=True))
            answered += [(question, evidence)] * finds(question, evidence)
    space.finish("/runs", {})
    standing = space.standing()
    for question, evidence in answered:  # what took a memory's place must still have its words of the answer
        needed = {key: words(text) & words(question["answer"]) for key, text in evidence.items()}
        heirs = {heir for key in evidence for heir, text in standing[key].items() if needed[key] <= words(text)}
        counts.update(answered=1, broken=not finds(question, heirs))
    counts["conflicts"] = len(space.asked("conflict"))
    space.delete()
    return counts


def measure(path: Path) -> Iterator[Figure]:
    total = sum(map(count, json.loads(path.read_bytes())), Counter[str]())
    yield share("Questions answered in the top five", total["answered"], total["questions"], least=0.65)
    yield share("The same, reranked", total["reranked"], total["questions"], least=0.69)
    yield share("Answers that a run broke", total["broken"], total["answered"], most=0.005)
    yield share("Conflicts put to a person, among the memories", total["conflicts"], total["memories"], most=0.03)


if __name__ == "__main__":
    report(measure(Path(sys.argv[1])))
