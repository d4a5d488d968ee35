"""Having PostgreSQL pass over the rows that cannot hold a text, so that only the rest are read and judged here.

It only saves time. Whenever it cannot be sure, it keeps the row.
"""

import re
from collections.abc import Collection

from django.db.models import Q, TextField, Value
from django.db.models.functions import Cast, Concat, Lower
from django.db.models.lookups import Regex

MOST_TEXTS = 200  # a longer pattern is slower than reading every row
# These may be taken for plain letters, with case and accents aside, as ß is for ss. PostgreSQL does not take them so.
_FOLDS_TO_ASCII = "[\u00c0-\u024f\u0300-\u036f\u1e00-\u1eff\u212a\ufb00-\ufb06]"


def may_hold(texts: Collection[str] | None, *fields: str) -> Q:
    """True of every row in which a field holds one of the texts, in any letter case and spacing. None is any text."""
    needles = {max(re.findall("[a-z0-9]+", text.casefold()), key=len, default="") for text in texts or ()}
    if texts is None or len(texts) > MOST_TEXTS or "" in needles:
        return Q(pk__isnull=False)
    if not texts:
        return Q(pk__in=[])
    columns = (part for field in fields for part in (Cast(field, TextField()), Value(" ")))
    return Q(Regex(Lower(Concat(*columns, output_field=TextField())), "|".join([*sorted(needles), _FOLDS_TO_ASCII])))
