"""Trains the network that finds passwords in prose: python -m training.passwords"""

import re
import string
from collections import Counter
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from itertools import accumulate
from pathlib import Path
from random import Random

import numpy as np
import torch
from lemminflect.core.Lemmatizer import Lemmatizer

from memconsole.text import lexicon
from memconsole.text.screening import logins

DATA = Path(__file__).with_name("data")
# Their comments and messages talk of passwords and codes as programmers do, and tell none.
LIBRARIES = ("django", "apprise", "redis", "psycopg", "celery")
# So many notes get one of these at a random place, which teaches that a cue alone makes no secret.
STRAY_CUES = 16_000
MENTIONS = ["code", "code", "Code", "account", "login", "sign on", "pin", "password reset"]
MENTIONS += ["password,", "set password,", "Password", "Pin:", "/code.py", "code-server", "login.db"]
EACH_FRAME, EACH_SENTENCE, WIDTH, EPOCHS, BATCH = 300, 20, 24, 4, 512
RARE = 12  # what is seen less often is not learned, so that a rare word is read as an unknown one
MISSED = 1.5  # a leak costs this many false alarms
# This share of what the network sees is hidden at each step, so that no one word of a frame decides.
HIDDEN = 0.15
OPENS, CLOSES = "\x02", "\x03"  # round a secret

dice = Random(0)


def dictionary() -> dict[str, list[str]]:
    known = Lemmatizer()._getLemmaDict()
    words = sorted(word for word in known if word.isalpha() and word.islower() and word not in lexicon.FUNCTION_WORDS)
    of = {use: [word for word in words if word in known[word].get(use, ())] for use in ("NOUN", "VERB", "ADJ", "ADV")}
    return {
        "noun": of["NOUN"],
        "verb": of["VERB"],
        "quality": of["ADJ"],
        "trait": [word for word in of["ADJ"] if "NOUN" not in known[word]],
        "adverb": [word for word in of["ADV"] if word.endswith("ly")],
        "participle": [word for word in words if "VERB" in known[word] and word.endswith(("ed", "ing"))],
    }


def secret(kind: str, lists: dict[str, list[str]]) -> str:
    def noun() -> str:
        return dice.choice(lists["noun"])

    def digits(*lengths: int) -> str:
        return "".join(dice.choices(string.digits, k=dice.choice(lengths)))

    quality, sign = dice.choice(lists["quality"]), dice.choice("!#$%&*@")
    strong = [f"{noun().title()}{sign}{noun()}{digits(1, 2)}", f"{noun().title()}{digits(1, 2, 4)}{sign}{noun()}"]
    mixed = [*strong, noun() + digits(1, 2, 4), f"{noun()}{digits(1)}{noun()}", f"{noun().title()}{digits(1)}-{noun()}"]
    mixed += ["".join(dice.choices(string.ascii_letters, k=7)) + digits(2), noun().title() + digits(2, 4)]
    made_up = noun() + noun()
    plain = [noun(), noun(), noun(), noun().title(), made_up, made_up, made_up.title(), digits(4, 6, 8)]
    plain += [made_up.title(), f"{noun()}s", f"{made_up.title()}s"]
    phrases = [f"{quality} {noun()} {noun()}", " ".join(noun() for _ in range(dice.randint(2, 5)))]
    phrases += [f"{quality} {noun()}".title(), f"{noun()}-{noun()}-{noun()}"]
    numbers = [digits(4, 4, 5, 6)] * 6 + [dice.choice(" -").join(digits(1, 2) for _ in range(dice.randint(3, 4)))]
    numbers += [digits(4) + dice.choice("#AB")]
    chosen = dice.choice(
        {"strong": strong, "mixed": mixed, "word": [*plain * 2, *mixed, *phrases, phrases[0]], "number": numbers}[kind]
    )
    if kind != "word" or dice.random() < 0.85:
        return f"{OPENS}{chosen}{CLOSES}"
    before, after = tuple(dice.choice(['""', "''", "``", "“”"]))
    saying = (
        f"{dice.choice(lists['verb'])} {dice.choice(['me', 'the', 'it', 'my'])} {dice.choice([noun(), 'in', 'up'])}"
    )
    return f"{before}{OPENS}{dice.choice([chosen, chosen, saying])}{CLOSES}{after}"


def filled(frame: str, lists: dict[str, list[str]]) -> str:
    def listed(name: re.Match[str]) -> str:
        return dice.choice(lists[name[1]]) if name[1] in lists else name[0]

    def chosen(choices: re.Match[str]) -> str:
        return dice.choice(choices[1].split("|"))

    text, before = frame.replace(r"\(", "⟮").replace(r"\)", "⟯"), ""
    while text != before:
        before, text = text, re.sub(r"\(([^()]*\|[^()]*)\)", chosen, re.sub(r"<(\w+)>", listed, text))
    text = re.sub(r"\{(word|number|mixed|strong)\}", lambda kind: secret(kind[1], lists), text)
    text = text.translate(str.maketrans("⟮⟯¦", "()|"))
    return text[0].upper() + text[1:] if dice.random() < 0.85 else text.lower()


def written() -> Iterator[str]:
    lists, frames = dictionary(), []
    lists["note"] = [note for note in notes() if re.fullmatch(r"[\w ,'-]{15,80}\.", note)]
    lists["fragment"] = [" ".join(note[:-1].lower().split()[-dice.randint(1, 3) :]) for note in lists["note"]]
    lists["clause"] = [note[0].lower() + note[1:] for note in lists["note"]]
    for line in (DATA / "passwords.txt").read_text(encoding="utf-8").splitlines():
        if named := re.fullmatch(r"<(\w+)> = (.*)", line):
            lists[named[1]] = re.findall(r"((?:\([^()]*\)|[^|])*)\|", f"{named[2]}|")
        elif line and line[0] not in "#[":
            frames.append(line)
    return (filled(frame, lists) for frame in frames for _ in range(EACH_FRAME))


def told() -> Iterator[str]:
    """The classifier's sentences. Each secret also gives way to others of its shape, so that none is memorised."""
    lists = dictionary()

    def another(value: re.Match[str]) -> str:
        kind = "number" if not re.search("[A-Za-z]", value[1]) else "mixed" if re.search(r"\d", value[1]) else "word"
        return f"{OPENS}{value[1]}{CLOSES}" if dice.random() < 0.2 else secret(kind, lists)

    for line in _lines(DATA / "classes" / "acts-secrets.txt") * EACH_SENTENCE:
        yield re.sub("{(.*?)}", another, line[2:]) if line[0] == "k" else line[2:]


def harmless() -> list[str]:
    """Lines of the libraries, and of the notes that the other models learn from."""
    folders = [Path(spec.origin).parent for name in LIBRARIES if (spec := find_spec(name)) and spec.origin]
    lines = {line.strip(" #") for folder in folders for file in folder.rglob("*.py") for line in _lines(file)}
    lines |= set(notes())
    for words in (note.split() for note in dice.sample([one for one in notes() if len(one) < 160], STRAY_CUES)):
        at = dice.randrange(len(words))
        if not {"is", "was", "to", "be", "as"} & set(words[max(at - 2, 0) : at + 6]):
            lines.add(" ".join([*words[:at], dice.choice(MENTIONS), *words[at:]]))
    found = sorted(line for line in lines if logins.CUE.search(line) and 3 < len(line.split()) < 50)
    return [line for line in found if not re.search(r"""(?i)pass\w*["']? ?[=:] ?["']""", line)]


@cache
def notes() -> list[str]:
    files = (file for file in DATA.rglob("*") if file.is_file() and not re.match("passwords|acts-", file.name))
    parts = {part for file in files for line in _lines(file) for part in re.split(r'\\n|": "|", "|\t| \| ', line)}
    return sorted(
        part for part in parts if " " in part.strip() and not re.search("(?i)pass[wpc]|pin|door|gate|lock", part)
    )


def _lines(file: Path) -> list[str]:
    return file.read_text(encoding="utf-8").splitlines()


def labelled(marked: str) -> Iterator[tuple[list[str], bool]]:
    pieces = re.split(f"[{OPENS}{CLOSES}]", marked)
    ends = list(accumulate(map(len, pieces)))
    for word, features in logins.candidates("".join(pieces)):
        if features:
            yield features, any(start <= word.start() < end for start, end in zip(ends[::2], ends[1::2], strict=False))


def _is_telling(feature: str) -> bool:
    """The word itself, the one before it, and what follows the cue."""
    return feature.startswith(("0 ", "-1 ", "True then", "False then")) or " for " in feature


def main() -> None:
    torch.manual_seed(0)
    read = [example for line in (*written(), *told()) for example in labelled(line)]
    # Context that is never seen beside a secret would teach that any unusual sentence is harmless.
    counts = Counter(one for features, label in read for one in features if label or _is_telling(one))
    read += [example for line in harmless() for example in labelled(line)]
    known = {feature: row for row, feature in enumerate(sorted(one for one in counts if counts[one] >= RARE))}
    examples = [([known[one] for one in features if one in known], label) for features, label in read]
    rows, output = torch.nn.EmbeddingBag(len(known), WIDTH, mode="sum"), torch.nn.Linear(WIDTH, 1)
    torch.nn.init.normal_(rows.weight, std=0.01)
    optimiser = torch.optim.AdamW([*rows.parameters(), *output.parameters()], lr=0.006, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0.01, EPOCHS * len(examples) // BATCH)
    loss = torch.nn.BCEWithLogitsLoss(pos_weight=torch.tensor(MISSED))
    for _ in range(EPOCHS):
        dice.shuffle(examples)
        for start in range(0, len(examples), BATCH):
            seen, labels = zip(*examples[start : start + BATCH], strict=True)
            flat = torch.tensor([feature for features in seen for feature in features])
            shown = torch.nn.functional.dropout(torch.ones(len(flat)), HIDDEN)
            logits = output(rows(flat, torch.tensor([0, *accumulate(map(len, seen[:-1]))]), shown).relu())[:, 0]
            optimiser.zero_grad()
            loss(logits, torch.tensor(labels).float()).backward()
            optimiser.step()
            schedule.step()
    last = torch.cat([output.bias, output.weight[0]])
    features = np.frombuffer("\n".join(known).encode(), np.uint8)
    np.savez_compressed(
        logins.WEIGHTS, features=features, rows=rows.weight.detach().half().numpy(), output=last.detach().numpy()
    )
    print(f"Learned from {len(examples):,} words.")


if __name__ == "__main__":
    main()
