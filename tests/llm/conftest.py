import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.helpers import configure


@pytest.fixture
def llm(space, monkeypatch):
    """`replies` maps a field of the wanted reply to a reply, or to a function of the data that gives one.

    `refuses` may give a status, a body and headers to answer a request with instead.
    """

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.bodies.append(body)
            if refusal := server.refuses(body):
                return self.answer(*refusal)
            server.asked.append(body["messages"])
            wanted = (
                body["response_format"]["json_schema"]["schema"]["properties"] if "response_format" in body else [""]
            )
            reply = server.replies.get(next(iter(wanted)), {})
            reply = reply(json.loads(body["messages"][-1]["content"])) if callable(reply) else reply
            content = reply if isinstance(reply, str) else json.dumps(reply)
            choice = {"message": {"content": content}, "finish_reason": server.finish}
            time.sleep(server.delay)
            return self.answer(server.status, {"choices": [choice], "usage": {"total_tokens": 300}})

        def do_GET(self):
            self.answer(404, {})

        def answer(self, status, body, headers=()):
            self.send_response(status)
            for header in (("Content-Type", "application/json"), *headers):
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.replies, server.status, server.finish, server.delay = [], {}, 200, "stop", 0
        server.bodies, server.refuses = [], lambda body: None
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("MEMCONSOLE_LLM_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("MEMCONSOLE_LLM_MODEL", "scripted")
        configure(space, use_llm=True)
        yield server
        server.shutdown()
