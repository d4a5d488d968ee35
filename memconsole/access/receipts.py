"""Doing a request once, however often it is sent."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.utils.crypto import salted_hmac

from memconsole.access.models import Key, Receipt
from memconsole.core.errors import Conflict, InvalidInput, UserError
from memconsole.store import clock, locks

LIFETIME = timedelta(hours=24)


def once(key: Key, name: str, request: bytes, act: Callable[[], Any]) -> Any:
    """What `act` returned the first time that the key used this name. That must be ids, and never text."""
    Receipt.objects.filter(created_at__lt=clock.now() - LIFETIME).delete()
    name, asked = _sealed(name), _sealed(request)
    # A request that went down with its process or the database leaves a receipt without ids, and no lock.
    with locks.tried(f"receipt:{key.pk}:{name}") as is_ours:
        receipt, _ = key.receipts.get_or_create(name=name, defaults={"request": asked})
        if receipt.request != asked:
            raise InvalidInput("This Idempotency-Key has been used for a different request.")
        if receipt.ids is None:
            if not is_ours:
                raise Conflict("The first request with this Idempotency-Key is still under way. Try again in a moment.")
            try:
                receipt.ids = act()
            except UserError:
                receipt.delete()
                raise
            receipt.save()
    return receipt.ids


def find(key: Key, name: str) -> Any:
    """What was done under the name, or None."""
    kept = key.receipts.filter(name=_sealed(name), created_at__gte=clock.now() - LIFETIME)
    return kept.values_list("ids", flat=True).first()


def _sealed(value: str | bytes) -> str:
    """Keyed, since a plain hash would let whoever reads the table confirm a guess at erased text."""
    return salted_hmac("memconsole.receipts", value, algorithm="sha256").hexdigest()
