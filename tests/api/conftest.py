import json

import pytest

from memconsole.access import keys
from memconsole.access.models import KeyRole


@pytest.fixture
def call(client, space):
    admin = keys.create(KeyRole.ADMIN)

    def request(method, path, body=None, key=admin, space="main"):
        content = body if isinstance(body, str) else json.dumps(body) if body is not None else ""
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        return client.generic(method, f"/api/v1/spaces/{space}{path}", content, "application/json", headers=headers)

    return request
