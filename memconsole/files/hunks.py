"""Where two versions of a file differ. It compares long stretches at once, and so takes no step for each line."""

from collections.abc import Iterator


def hunks(old: bytes, new: bytes, apart: int = 64, at: tuple[int, int] = (0, 0)) -> Iterator[tuple[slice, slice]]:
    """Whole lines of each version, in order. All else is the same in both, and about `apart` bytes lie between two."""
    if old == new:
        return
    head = old.rfind(b"\n", 0, _shared(old, new)) + 1
    old, new, ours, theirs = old[head:], new[head:], at[0] + head, at[1] + head
    tail = len(old[len(old) - _shared(old[::-1], new[::-1]) :].partition(b"\n")[2])
    old, new = old[: len(old) - tail], new[: len(new) - tail]
    for share in (0.5, 0.3, 0.7):  # one of them may fall on an edit
        cut = new.rfind(b"\n", 0, int(share * len(new))) + 1
        if 0 < cut < len(new) - apart and (found := old.find(new[cut - 1 : cut + apart]) + 1):
            yield from hunks(old[:found], new[:cut], apart, (ours, theirs))
            yield from hunks(old[found:], new[cut:], apart, (ours + found, theirs + cut))
            return
    yield slice(ours, ours + len(old)), slice(theirs, theirs + len(new))


def _shared(old: bytes, new: bytes) -> int:
    """The length of their common opening."""
    low, high = 0, min(len(old), len(new))
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if old[low:middle] == new[low:middle] else (low, middle - 1)
    return low
