"""Where the parts of an earlier version belong in the present one."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cache, partial
from itertools import pairwise

from memconsole.files.writeback.layout import Layout, Part, PartKind, Splice, separates

Twins = dict[Part, Part]  # for a part of the earlier version, the one that stands for it now


def twins(old: Layout, new: Layout, reworded: Twins, traces: Twins) -> Twins:
    """Pairs old parts with new ones: by their text, then by `reworded`, and a renamed heading by what is under it.

    `traces` hold only a little of their old part, which must not follow them to another subject.
    """
    found = _by_text(old, new)
    taken = set(found.values())
    found |= {part: heir for part, heir in reworded.items() if part not in found and heir not in taken}
    if old.parts and new.parts and old.parts[0].shape == new.parts[0].shape == PartKind.FRONT_MATTER:
        found[old.parts[0]] = new.parts[0]
    origins = {heir: part for part, heir in found.items()}
    for heading in (part for part in reversed(old.parts) if part.is_heading and part not in found):
        homes = Counter(found[child].parent for child in heading.children if child in found)
        for home, count in homes.most_common(1):
            is_free = home and home.is_heading and home not in origins and 2 * count >= len(heading.children)
            if home and is_free and all(origins[one].parent is heading for one in home.children if one in origins):
                found[heading], origins[home] = home, heading
    for part, heir in traces.items():
        if part not in found and heir not in origins and found.get(part.parent or old.root) is heir.parent:
            found[part], origins[heir] = heir, part
    return found


def _by_text(old: Layout, new: Layout) -> Twins:
    """A text that occurs twice, such as "### Why", is recognised only under the parent that it had."""
    found, by_key, by_place = {old.root: new.root}, defaultdict(list), defaultdict(list)
    for part in reversed(new.parts):
        by_key[part.key].append(part)
        by_place[part.parent, part.key].append(part)
    counts = Counter(part.key for part in old.parts)
    for part in old.parts:
        if in_place := by_place[found.get(part.parent or old.root), part.key]:
            found[part] = in_place.pop()
        elif counts[part.key] == len(by_key[part.key]) == 1:
            found[part] = by_key[part.key][0]
    return found


def insertions(wanted: Mapping[Part, str], old: Layout, new: Layout, same: Twins) -> Iterator[Splice]:
    """Puts each wanted part back with the given text, and with any heading or lead-in that went with it."""
    texts = dict(wanted)
    for part in wanted:
        for above in part.ancestors():
            if above in same and above not in wanted:
                break
            texts.setdefault(above, above.text)
    runs = defaultdict[int, list[Part]](list)
    neighbours = cache(partial(_neighbours, same))
    tops = (part for part in texts if part.parent not in texts)
    # What belongs inside the part above comes before what follows that part.
    for top in sorted(tops, key=lambda part: (-len(list(part.ancestors())), part.is_heading, part.line)):
        index = _place(top, new, same, *neighbours(top.parent or old.root, top.is_heading)[top])
        runs[index] += [top, *(part for part in top.descendants() if part in texts and part.parent in texts)]
    for index, run in runs.items():
        yield _insertion(run, texts, index, old, new)


def _place(part: Part, new: Layout, same: Twins, earlier: Part | None, later: Part | None) -> int:
    """The index of the part that it goes in front of: beside its neighbours, or else last under its parent."""
    assert part.parent
    if part.shape == PartKind.FRONT_MATTER:
        return 0
    if earlier or not later:
        home = same[part.parent]
        last = earlier or next((one for one in reversed(home.children) if part.is_heading or not one.is_heading), None)
        index = (last.last if last else home).index + 1
    else:
        index = later.index
    while part.is_heading and index < len(new.parts) and part.holds(new.parts[index]):
        index += 1
    return index


def _neighbours(same: Twins, parent: Part, for_heading: bool) -> dict[Part, tuple[Part | None, Part | None]]:
    """For each of its children, the nearest sibling on either side that is still there, as it now stands."""
    standing: list[Part | None] = []
    for twin in map(same.get, parent.children):
        top = next((one for one in (twin, *twin.ancestors()) if one.parent is same[parent]), None) if twin else None
        standing.append(top if top and top.is_heading == for_heading else None)
    sides = zip(_last_seen(standing), reversed(list(_last_seen(standing[::-1]))), strict=True)
    return dict(zip(parent.children, sides, strict=True))


def _last_seen(parts: list[Part | None]) -> Iterator[Part | None]:
    last = None
    for part in parts:
        yield last
        last = part or last


def _insertion(run: list[Part], texts: Mapping[Part, str], index: int, old: Layout, new: Layout) -> Splice:
    """The run had a gap on each side. One of them is still in the file, and the other comes back with it."""
    above, below = (new.parts[i] if 0 <= i < len(new.parts) else None for i in (index - 1, index))
    leading, trailing, there = run[0].gap, old.gap_before(run[-1].index + 1), new.gap_before(index)
    if (separates(leading) or not run[0].index) and (separates(trailing) or run[-1] is old.parts[-1]):
        # The first and the last entry of a file have a separator on one side, and may now need one on the other.
        separator = next(filter(separates, (leading, trailing)), "")
        leading, trailing = separator or leading, separator or trailing
    text = _ended(texts[run[0]])
    for earlier, part in pairwise(run):
        gap = part.gap if part.index == earlier.index + 1 else _apart(earlier, part.gap, part)
        text += gap + _ended(texts[part])
    if below and (not above or _unix(there) == _unix(leading) != _unix(trailing)):
        at, text = below.start, text + _apart(run[-1], trailing, below)
    elif above:
        opening = "" if above.text.endswith(("\n", "\r")) else "\n"
        closing = _apart(run[-1], "", below) if below and not there else ""
        at, text = above.stop, opening + _apart(above, leading, run[0]) + text + closing
    else:
        at = len(new.content)
    return Splice(at, at, _unix(text).replace("\n", new.newline))


def _apart(above: Part, gap: str, below: Part) -> str:
    """The gap, or an empty line where the two would otherwise run together."""
    is_tight = below.shape in (PartKind.ITEM, PartKind.ROW) and (above.shape == below.shape or bool(above.children))
    return gap or ("" if is_tight or above.is_heading else "\n")


def _ended(text: str) -> str:
    return text if text.endswith(("\n", "\r")) else f"{text}\n"


def _unix(text: str) -> str:
    return text.replace("\r\n", "\n")
