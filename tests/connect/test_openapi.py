import json
import re

import schemathesis
from django.contrib.staticfiles import finders
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from memconsole.access import keys
from memconsole.access.models import KeyRole
from tests.connect.clients import documents
from tests.helpers import write

# Building a route's strategy is most of the time, so this takes the routes with the richest bodies.
FUZZED = ("/memories", "/events", "/changesets", "/probes", "/recall", "/add/", "/search/")
EXAMPLES = 3


def test_the_reference_loads_nothing_from_elsewhere_and_describes_every_route(client):
    page = client.get("/api/v1/docs").text
    loaded = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert loaded and all(finders.find(address.removeprefix("/static/")) for address in loaded)
    assert all("src=" in tag or "application/json" in tag for tag in re.findall("<script[^>]*>", page))
    for path, operations in client.get("/api/v1/openapi.json").json()["paths"].items():
        for operation in operations.values():
            assert operation["description"] and "content" in operation["responses"]["422"], path
            assert "content" in operation["responses"]["200"], path


def test_schemathesis_finds_no_server_error(url, space):
    write(space, "Wanda sells cloves.")
    headers, statuses = {"Authorization": f"Bearer {keys.create(KeyRole.ADMIN, space)}"}, set()
    for document in documents():
        for found in schemathesis.openapi.from_dict(json.loads(json.dumps(document))).get_all_operations():
            operation = found.ok()
            if operation.method.upper() != "POST" or not operation.path.endswith(FUZZED):
                continue

            @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
            @given(operation.as_strategy())
            def fuzz(case):
                case.path_parameters.update(dict.fromkeys(case.path_parameters, "main"))
                if isinstance(case.body, dict):
                    case.body.pop("rerank", None)  # it would download a model
                response = case.call(base_url=url, headers=headers)
                statuses.add(response.status_code)
                documented = [response_schema_conformance, status_code_conformance] * case.path.startswith("/api/")
                case.validate_response(response, checks=[not_a_server_error, *documented])

            fuzz()
    assert {200, 422} <= statuses
