from typing import Any

from django.apps import AppConfig
from django.db.models import Lookup, UUIDField


class AnyOf(Lookup):
    """`id = ANY(array)`, which can use the index on the id where `array @> ARRAY[id]` cannot."""

    lookup_name = "any"

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        (left, ours), (right, theirs) = self.process_lhs(compiler, connection), self.process_rhs(compiler, connection)
        return f"{left} = ANY({right})", (*ours, *theirs)


class ReviewsConfig(AppConfig):
    name = "reviews"

    def ready(self) -> None:
        UUIDField.register_lookup(AnyOf)
