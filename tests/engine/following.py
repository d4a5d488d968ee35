from memconsole.engine.follow import patches
from memconsole.engine.follow.following import Following
from memconsole.engine.follow.placed import placed


def supports(old, new, judge):
    """How well the new note keeps each claim of the old one."""
    before = placed([(0, old)])
    fates = Following(before, placed([(1, new)]), judge).judge()
    return [fates[one].support for one in before]


def sort_out(old, new, judge):
    """The claims that the new note patches, and how it fails to keep others."""
    found = patches.sort_out(placed([(0, old)]), placed([(1, new)]), judge)
    return [patch.old for patch in found.patches], [one.support for one in found.fates.values() if not one.support.kept]
