"""Notes and questions to measure with: generated from a seed, or read from the caller's own files."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice, product
from pathlib import Path

_SYLLABLES = "bel cor dan fen gar hal jor kes lin mar nor pel ras sol tav ver wen yar zel bri".split()
_WORDS = {
    "first": "Ana Bruno Chiara Dmitri Elif Farid Greta Hiro Ines Jonas Kofi Lena Mateo Noor Oskar Priya",
    "city": "Porto Ghent Leeds Turin Graz Lyon Malmo Cork Brno Split Bergen Tartu Osaka Lima Accra Perth",
    "thing": "bicycle violin greenhouse laptop canoe telescope oven tent piano camera trailer loom drone kiln",
    "deed": "repaired painted ordered photographed sold borrowed cleaned inspected measured returned",
    "food": "ramen lentils paella dumplings falafel risotto tacos porridge curry gnocchi herring pierogi",
    "hobby": "chess rowing pottery birdwatching archery knitting climbing fencing sketching beekeeping",
    "job": "nurse surveyor translator welder auditor librarian pilot baker geologist architect",
    "day": "Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
    "store": "PostgreSQL SQLite Cassandra Redis ClickHouse MongoDB DuckDB MariaDB",
    "data": "invoices sessions thumbnails receipts bookings metrics contracts transcripts",
    "fault": "timeout deadlock leak overflow race outage",
    "step": "migration backup deploy rollback import audit",
}
_POOLS = {name: words.split() for name, words in _WORDS.items()}
# Each is a note and a question that it answers.
_ABOUT_A_PERSON = (
    ("{who} lives in {city}.", "Where does {who} live?"),
    ("{who} works as a {job} and has done so for {n} years.", "What is the job of {who}?"),
    ("{who} likes {food}, especially after a long day of {hobby}.", "Which food does {who} like?"),
    ("{who} {deed} the {thing} in {city} before the winter.", "What did {who} do with the {thing}?"),
    ("The weekly call with {who} is on {day} at {hour}:30.", "When is the call with {who}?"),
)
_ABOUT_A_SERVICE = (
    ("The {what} service keeps its {data} in {store}.", "Where does {what} keep its {data}?"),
    ("The rate limit of the {what} API is {n}0 requests a minute.", "How many requests does {what} allow?"),
    ("Never run a {step} of {what} on a {day}, unless {who} has agreed.", "When may I not run a {step} of {what}?"),
    ("A {fault} in the {what} {step} was traced to stale {data}.", "What caused the {fault} in {what}?"),
    ("{who} reviews every change to the {data} of {what}.", "Who reviews changes to {what}?"),
)


@dataclass(frozen=True)
class Fact:
    text: str
    question: str


def _names(seed: int) -> list[str]:
    names = ["".join(parts).title() for length in (3, 4) for parts in product(_SYLLABLES, repeat=length)]
    random.Random(seed).shuffle(names)
    return names


def _generated(seed: int) -> Iterator[Fact]:
    """Ten facts about each person and their service, so that a larger store knows of more things, as real ones do."""
    draw, names = random.Random(seed), iter(_names(seed))
    for _ in count():
        subjects = {"who": f"{draw.choice(_POOLS['first'])} {next(names)}", "what": next(names)}
        for text, question in (*_ABOUT_A_PERSON, *_ABOUT_A_SERVICE):
            words = {name: draw.choice(pool) for name, pool in _POOLS.items()}
            words |= {**subjects, "n": str(draw.randint(2, 40)), "hour": str(draw.randint(8, 17))}
            yield Fact(text.format(**words), question.format(**words))


@dataclass(frozen=True)
class Corpus:
    """A caller's notes come first, and generated ones make up the number."""

    own: tuple[Fact, ...] = ()

    @classmethod
    def read(cls, path: Path) -> "Corpus":
        """Anything that `memconsole import` reads. A note's opening words stand in for a question about it."""
        from memconsole.files.formats import folders
        from memconsole.loading import load

        texts = dict.fromkeys(note.text for note in load.read(folders.collect(path)).notes)
        return cls(tuple(Fact(text, " ".join(text.split()[:10])) for text in texts))

    def facts(self, size: int) -> list[Fact]:
        return [*self.own[:size], *islice(_generated(0), max(size - len(self.own), 0))]


def untidied(facts: list[Fact]) -> list[str]:
    """As many texts, of which some restate or change an earlier one, so that a run has work to do."""
    texts, draw = [fact.text for fact in facts], random.Random(0)
    for position in range(50, len(texts), 50):
        earlier = facts[position - 50 + (position // 50) % 2 * 6].text
        if " lives in " in earlier:
            texts[position] = f"{earlier.partition(' lives in ')[0]} has moved to {draw.choice(('Oslo', 'Quito'))}."
        else:
            texts[position] = earlier.replace(" a minute", " per minute")
    return texts
