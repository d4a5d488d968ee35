"""The API's root, and its OpenAPI document."""

from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_GET
from ninja import NinjaAPI, Swagger
from ninja.openapi.schema import OpenAPISchema
from ninja.operation import Operation
from prometheus_client import CONTENT_TYPE_LATEST

from memconsole.access import keys
from memconsole.api import clusters, entities, errors, evaluation, losses, memories, probes, recalls, runs, spaces
from memconsole.api.common import PAGE
from memconsole.api.langgraph import routes as langgraph
from memconsole.api.replies import Error
from memconsole.core import limits
from memconsole.core.errors import UserError
from memconsole.health.metrics import exposition

DESCRIPTION = f"""
Long-term memory for AI agents, with tests that every clean-up must pass. Make a key on a space's Connect page, and give
it under **Authorize**. A `read` key recalls, an `agent` key also writes and proposes, and an `admin` key also unpins,
reverts, erases and sets policy. No key can approve a held change.

Writes land at once. Any other change goes through the gate, and answers with a job.

**Limits.** {limits.REQUEST_BYTES // 2**20} MB a request, and {limits.REQUESTS_PER_MINUTE:,} requests a minute for each
key. {limits.TEXT_CHARS:,} characters a memory, and {limits.RECALL_CHARS:,} a query. {PAGE} items a page.
"""
ERRORS = {
    400: "The body is not JSON.",
    401: "The key is missing, wrong or revoked.",
    403: "The key's role does not allow it.",
    404: "It does not exist, or it lies in a space that the key does not open.",
    409: "The space's present state rules it out.",
    413: "The request is too large.",
    422: "A field is malformed, unknown or past a limit.",
    429: "Too many requests. Retry-After says how many seconds to wait.",
    503: "A model or the database is unavailable.",
}


class Api(NinjaAPI):
    def get_openapi_operation_id(self, operation: Operation) -> str:
        """Generated clients name their methods by it, so it must not follow the module's path."""
        return operation.view_func.__name__

    def get_openapi_schema(self, **options: Any) -> OpenAPISchema:
        schema = super().get_openapi_schema(**options)
        schema["components"]["schemas"]["Error"] = Error.model_json_schema()
        content = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
        for path in schema["paths"].values():
            for operation in path.values():
                operation["responses"] |= {n: {"description": text, "content": content} for n, text in ERRORS.items()}
        return schema


api = Api(
    title="memconsole",
    version="1",
    description=DESCRIPTION,
    auth=errors.KeyAuth(),
    docs=Swagger({"validatorUrl": None}),  # or it would send the document's address to swagger.io
    urls_namespace="api",
)
errors.handle(api)
for module in (spaces, memories, recalls, runs, clusters, probes, entities, losses, evaluation):
    api.add_router("/spaces", module.router, tags=[module.__name__.rpartition(".")[2]])
api.add_router("/spaces", langgraph.router, tags=["langgraph"])


@login_not_required
@require_GET
def metrics(request: HttpRequest) -> HttpResponse:
    """Serves the Prometheus metrics of every space that the key may read."""
    try:
        key = errors.KeyAuth()(request)
    except UserError as error:
        return errors.refusal(error)
    return HttpResponse(exposition(keys.spaces_of(key).order_by("name")), content_type=CONTENT_TYPE_LATEST)
