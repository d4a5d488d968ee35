"""The models for a command that has no database: their results are kept in memory."""

from collections.abc import Sequence

from memconsole.core.vectors import Vector
from memconsole.engine.follow.following import Progress, quietly
from memconsole.ml import classifier, embedder, entailment, judge, onnx_embedder
from memconsole.ml.entailment import Reading
from memconsole.ml.judge import Pair
from memconsole.ml.words import Mark


class LocalJudge:
    """The models, asked about each text and pair once, and loaded only if there is one."""

    def __init__(self, progress: Progress = quietly) -> None:
        self.progress = progress
        self.scores: dict[bool, dict[Pair, judge.Scores]] = {False: {}, True: {}}  # by whether the large judge read
        self.readings: dict[Pair, Reading] = {}
        self.classes: dict[Pair, list[list[float]]] = {}
        self.vectors: dict[str, Vector] = {}

    @property
    def judged(self) -> int:
        return len(self.scores[False]) + len(self.readings) + len(self.classes)

    def mark(self, pairs: Sequence[Pair], *, large: bool = False) -> list[tuple[list[Mark], list[Mark]]]:
        scores, name = self.scores[large], "the large judge" if large else "the judge"
        new = [pair for pair in dict.fromkeys(map(judge.ordered, pairs)) if pair not in scores]
        if new and not scores:
            self.progress(f"Loading {name}" if judge.model(large).is_fetched() else f"Downloading {name}, once", 0, 0)
        scores.update(zip(new, judge.score(new, large), strict=True))
        return [judge.marks(pair, scores[judge.ordered(pair)]) for pair in pairs]

    def classify(self, pairs: Sequence[Pair]) -> list[list[list[float]]]:
        new = [pair for pair in dict.fromkeys(pairs) if pair not in self.classes]
        self.classes.update(zip(new, classifier.score(new), strict=True))
        return [self.classes[pair] for pair in pairs]

    def read(self, pairs: Sequence[Pair], *, foreign: bool = False) -> list[Reading]:
        new = [pair for pair in dict.fromkeys(pairs) if pair not in self.readings]
        if new and not (model := entailment.model(foreign)).is_fetched():
            self.progress(f"Downloading {model.name}, once", 0, 0)
        self.readings.update(zip(new, entailment.read(new, foreign), strict=True))
        return [self.readings[pair] for pair in pairs]

    def embed(self, texts: Sequence[str]) -> list[Vector]:
        new = [text for text in dict.fromkeys(texts) if text not in self.vectors]
        if new and not self.vectors and not judge.JUDGE.is_fetched():  # a first use, which needs the network anyway
            onnx_embedder.fetch(embedder.EMBEDDER.name)
        self.vectors.update(zip(new, embedder.embed(new), strict=True))
        return [self.vectors[text] for text in texts]

    def ruling(self, question: tuple[str, ...]) -> None:
        return None
