"""LongMemEval's knowledge updates and abstentions, from raw chat turns, before and after a run.

usage: python benchmarks/longmemeval.py QUESTIONS.jsonl

A line has `question_id`, `question`, `answer`, `is_abstention` and `evidence_sessions`, each a `date` and its `turns`.
Each question's turns are written as events, under a user of its own.
"""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from figures import Figure, report, share
from server import Space

Question = dict[str, Any]
LEAST = {
    "unanswerable, and nothing is returned": 0.6,
    "the first result is from the latest session": 0.8,
    "the answer is in the top five": 0.95,
    "the answer is in the first": 0.7,
}


def said_at(session: dict[str, Any]) -> datetime:
    return datetime.strptime(session["date"], "%Y/%m/%d (%a) %H:%M").replace(tzinfo=UTC)


def quotes(text: str, answer: object) -> bool:
    return re.search(rf"(?<!\w){re.escape(str(answer).rstrip('.'))}(?!\w)", text, re.I) is not None


def score(space: Space, questions: list[Question], when: str) -> list[Figure]:
    right, asked = Counter[str](), Counter[str]()
    for row in questions:
        results, sessions = space.recall(row["question"], scope={"user": row["question_id"]}), row["evidence_sessions"]
        marks = {}
        if row["is_abstention"]:
            marks["unanswerable, and nothing is returned"] = not results
        else:
            if len(sessions) > 1:
                first = results and datetime.fromisoformat(results[0]["last_observed_at"])
                marks["the first result is from the latest session"] = first == max(map(said_at, sessions))
            if any(quotes(turn["content"], row["answer"]) for session in sessions for turn in session["turns"]):
                marks["the answer is in the top five"] = any(quotes(hit["text"], row["answer"]) for hit in results)
                marks["the answer is in the first"] = any(quotes(hit["text"], row["answer"]) for hit in results[:1])
        asked.update(marks.keys())
        right.update(name for name, is_right in marks.items() if is_right)
    return [share(f"{when}: {name}", right[name], total, least=LEAST[name]) for name, total in asked.items()]


def measure(path: Path) -> Iterator[Figure]:
    questions = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line]
    space = Space("longmemeval")
    for row in questions:
        scope = {"user": row["question_id"]}
        events = [
            {"text": turn["content"], "role": turn["role"], "observed_at": said_at(session).isoformat(), "scope": scope}
            for session in sorted(row["evidence_sessions"], key=said_at)
            for turn in session["turns"]
        ]
        space.call("POST", "/events", {"events": events})
    yield from score(space, questions, "Before a run")
    space.finish("/runs", {})
    yield from score(space, questions, "After it")


if __name__ == "__main__":
    report(measure(Path(sys.argv[1])))
