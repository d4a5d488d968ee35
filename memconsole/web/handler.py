"""Django's ASGI handler, set up for a site whose views are all synchronous."""

from typing import Any

from asgiref.sync import sync_to_async
from django.core.handlers.asgi import ASGIHandler
from django.http import HttpRequest, HttpResponseBase
from starlette.responses import JSONResponse

from memconsole.core import limits

_REFUSAL = {"detail": f"The request is larger than {limits.REQUEST_BYTES // 2**20} MB. `memconsole import` takes more."}


class Handler(ASGIHandler):
    """Runs the middleware and the view in one call on the request's thread.

    Django's own would hand the request to and from the event loop for each layer, which costs a millisecond or two.
    """

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        """Refuses an oversized request before Django spools it to disk."""
        received = 0

        async def counted() -> Any:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received <= limits.REQUEST_BYTES:
                return message
            await JSONResponse(_REFUSAL, 413)(scope, receive, send)
            return {"type": "http.disconnect"}

        await super().__call__(scope, counted, send)

    def load_middleware(self, is_async: bool = False) -> None:
        super().load_middleware(is_async=False)

    async def get_response_async(self, request: HttpRequest) -> HttpResponseBase:
        return await sync_to_async(self.get_response)(request)
