"""Taking sentences out of a Markdown file, with the bullets and headings that they leave empty."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from memconsole.files.checking.statements import PlacedClaim
from memconsole.files.formats.separators import SIGN
from memconsole.files.writeback import sentences
from memconsole.files.writeback.layout import Layout, Part, PartKind, Splice, separates, spliced
from memconsole.text.filing import INDEX_LINE

_RULE = re.compile(r"\s*[-*_]{3,}\s*")
_COMMENT = re.compile(r"<!--(?! importance: \d+ -->)")


class Cutter:
    def __init__(self, content: str, statements: Sequence[PlacedClaim]) -> None:
        self.layout = Layout(content)
        self.by_part: dict[Part, list[PlacedClaim]] = defaultdict(list)
        for one in statements:
            self.by_part[self.layout.at(one.line)].append(one)

    def claims_in(self, *parts: Part) -> list[PlacedClaim]:
        return [one for top in parts for part in (top, *top.descendants()) for one in self.by_part.get(part, ())]

    def can_cut(self, statement: PlacedClaim) -> bool:
        """An index line repeats its file on purpose, and what has a list under it explains that list.

        A comment is no claim, so nothing could vouch for it.
        """
        part = self.layout.at(statement.line)
        is_prose = part.shape in (PartKind.PARAGRAPH, PartKind.ITEM) and not part.children
        if not is_prose or _COMMENT.search(part.text) or INDEX_LINE.match(part.text, sentences.body_start(part.text)):
            return False
        return len(self.by_part[part]) == 1 or sentences.without([statement.claim.text], part) != part.text

    def addition(self, statement: PlacedClaim, text: str) -> Splice:
        """Puts the text after the claim's paragraph or item. After a table or code, it stands below and names it."""
        part = self.layout.at(statement.line)
        if part.shape not in (PartKind.PARAGRAPH, PartKind.ITEM):
            part = part.parent.last if part.parent and part.shape == PartKind.ROW else part
            text = f"{self.layout.newline * 2}Like “{' '.join(statement.claim.text.split())}”: {text}"
        else:
            text = f" {text}" if part.text.rstrip().endswith((".", "!", "?")) else f". {text}"
        end = part.start + len(part.text.rstrip())
        return Splice(end, end, text)

    def without(self, going: set[PlacedClaim], rewrites: Sequence[Splice] = ()) -> str:
        """The file without the cut claims."""
        gone = {part for part, own in self.by_part.items() if going.issuperset(own) and not part.is_heading}
        for part in reversed(self.layout.parts):
            is_emptied = part.children and gone.issuperset(part.children)
            is_the_title = part.is_heading and part.level == 1
            if is_emptied and going.issuperset(self.by_part.get(part, ())) and not is_the_title:
                gone.add(part)
        splices = [*rewrites, *self._removals(gone)]
        for part, own in self.by_part.items():
            if part not in gone and not part.is_heading and not going.isdisjoint(own):
                cut = [one.claim.text for one in own if one in going]
                splices.append(Splice(part.start, part.stop, sentences.without(cut, part)))
        return spliced(self.layout.content, splices)

    def _removals(self, gone: set[Part]) -> Iterator[Splice]:
        """Yields the splices that remove the parts.

        Of the gaps above and below a run of parts, one stays: the wider, unless it would open or close the file.
        """
        parts, first = self.layout.parts, None
        for part in (part for part in parts if part in gone):
            first = first or part
            is_last = part.index + 1 == len(parts)
            if is_last or parts[part.index + 1] not in gone:
                below = self.layout.gap_before(part.index + 1)
                is_between_rules = _RULE.fullmatch(first.gap) and _RULE.fullmatch(below)
                keeps_the_gap_above = not is_last and (not first.index or len(first.gap) > len(below))
                if separates(first.gap) or separates(below):
                    yield self._entry_removal(first, part, below)
                elif is_between_rules or (keeps_the_gap_above and not below.strip()):
                    yield Splice(first.start, part.stop + len(below), "")
                else:
                    yield Splice(first.start - len(first.gap) * (not first.gap.strip()), part.stop, "")
                first = None

    def _entry_removal(self, first: Part, last: Part, below: str) -> Splice:
        """Returns the splice that removes an entry.

        One separator stays if there is an entry on either side, and else none.
        """
        opens_an_entry = separates(first.gap) or not first.index or self.layout.parts[first.index - 1].is_heading
        if opens_an_entry and last is not self.layout.parts[-1]:
            return Splice(first.start, last.stop + len(below) * _is_bare(below), "")
        return Splice(first.start - len(first.gap) * _is_bare(first.gap), last.stop, "")


def _is_bare(gap: str) -> bool:
    return not gap.replace(SIGN, "").strip()
