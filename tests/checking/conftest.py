from functools import partial

import pytest


@pytest.fixture
def run(memconsole):
    return partial(memconsole, "check")


@pytest.fixture
def check(write, run):
    """Checks one text against another, as JSON unless `plain`."""

    def check(before, after, *flags, suffix="md", plain=False):
        paths = write(f"before.{suffix}", before), write(f"after.{suffix}", after)
        return run(*paths, *flags, *([] if plain else ["--json"]))

    return check
