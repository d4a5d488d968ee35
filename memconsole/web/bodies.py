"""Refuses an oversized request before Django spools it to disk."""

import json
from typing import Any

from memconsole.core import limits

_REFUSAL = {"detail": f"The request is larger than {limits.REQUEST_BYTES // 2**20} MB. `memconsole import` takes more."}


def limit_bodies(application: Any) -> Any:
    async def limited(scope: dict[str, Any], receive: Any, send: Any) -> None:
        received = 0

        async def counted() -> dict[str, Any]:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received <= limits.REQUEST_BYTES:
                return message
            await send(
                {"type": "http.response.start", "status": 413, "headers": [(b"content-type", b"application/json")]}
            )
            await send({"type": "http.response.body", "body": json.dumps(_REFUSAL).encode()})
            return {"type": "http.disconnect"}

        await application(scope, counted, send)

    return limited
