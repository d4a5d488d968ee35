"""The entities that go by several names."""

import re
from collections import defaultdict
from collections.abc import Iterable

from memconsole.text import entities


class Aliases:
    def __init__(self, joined: Iterable[tuple[str, str]] = ()) -> None:
        """Each of `joined` is an alias and its entity's main name."""
        self._groups: dict[str, list[str]] = defaultdict(list)
        for name, main in joined:
            self._groups[main] = [*(self._groups[main] or [main]), name]
        self._main = {name.casefold(): main for main, names in self._groups.items() for name in names}
        longest_first = sorted(self._main, key=len, reverse=True)
        self._named = re.compile("|".join(map(entities.pattern, longest_first)) or "(?!)", re.I)

    def keys_in(self, text: str) -> set[str]:
        return {found.casefold() for found in self._named.findall(text)} & self._main.keys()

    def others(self, text: str) -> list[str]:
        """Every name of each such entity in the text."""
        return [name for key in sorted(self.keys_in(text)) for name in self._groups[self._main[key]]]

    def unified(self, text: str) -> str:
        """The text with each alias replaced by its entity's main name."""
        if not self._main:
            return text
        return self._named.sub(lambda found: self._main.get(found[0].casefold(), found[0]), text)
