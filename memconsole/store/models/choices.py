from enum import Enum
from typing import Any

from django.db import models


def choices(values: type[Enum]) -> list[tuple[Any, str]]:
    return [(member.value, member.name.lower().replace("_", " ")) for member in values]


def one_of(name: str, field: str, values: type[Enum]) -> models.CheckConstraint:
    return models.CheckConstraint(name=name, condition=models.Q(**{f"{field}__in": [v.value for v in values]}))
