"""The guard inside the real Claude Code, whose model is a local stand-in. Exits with 1 if an answer does not reach it.

usage: python benchmarks/hosting.py PATH-OF-CLAUDE    (npm install @anthropic-ai/claude-code)
"""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

RULE, FACT = "- Never deploy after 16:00.\n", "- Odile signs the leases.\n"
# The edit, what the model must then be sent, and what the file must hold.
CASES = {
    "tell": ("16:00", "23:00", "16:00 → 23:00", RULE.replace("16", "23") + FACT),
    "stop": (RULE, "", "memconsole stopped this write", RULE + FACT),
    "pass": (FACT, f"{FACT}- The van is blue.\n", "", f"{RULE}{FACT}- The van is blue.\n"),
}


class Model(BaseHTTPRequestHandler):
    """Makes the calls that are waiting, one for each request, and then ends its turn."""

    calls: list[tuple[str, dict[str, str]]]
    last_sent = ""

    def do_POST(self) -> None:
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        block: dict[str, Any] = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": "Done."}
        if asked.get("tools"):
            Model.last_sent = json.dumps(asked["messages"], ensure_ascii=False)
            if Model.calls:
                name, given = Model.calls.pop(0)
                block = {"type": "tool_use", "id": f"toolu_{name}", "name": name, "input": {}}
                delta = {"type": "input_json_delta", "partial_json": json.dumps(given)}
        usage, reason = {"input_tokens": 1, "output_tokens": 1}, "end_turn" if "text" in block else "tool_use"
        message = {"id": os.urandom(8).hex(), "role": "assistant", "model": asked["model"], "content": []}
        events: dict[str, dict[str, Any]] = {
            "message_start": {"message": message | {"type": "message", "usage": usage}},
            "content_block_start": {"index": 0, "content_block": block},
            "content_block_delta": {"index": 0, "delta": delta},
            "content_block_stop": {"index": 0},
            "message_delta": {"delta": {"stop_reason": reason}, "usage": usage},
            "message_stop": {},
        }
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for kind, data in events.items():
            self.wfile.write(f"event: {kind}\ndata: {json.dumps({'type': kind, **data})}\n\n".encode())

    def log_message(self, *_: Any) -> None:
        pass


def environment_in(folder: Path, url: str) -> dict[str, str]:
    """With none of the user's settings or keys. The stand-in is its proxy too, so that nothing leaves the machine."""
    kept = {name: os.environ[name] for name in ("PATH", "PYTHONPATH", "HF_HOME") if name in os.environ}
    own = {"HOME": str(folder), "MEMCONSOLE_HOME": str(folder / "home"), "ANTHROPIC_API_KEY": "none"}
    routes = {"ANTHROPIC_BASE_URL": url, "HTTPS_PROXY": url, "HTTP_PROXY": url, "NO_PROXY": "127.0.0.1"}
    return kept | own | routes | {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}


def main(claude: str) -> int:
    from memconsole.ml.downloads import keep_caches_at_home

    keep_caches_at_home()  # the models must have been fetched
    server, wrong = ThreadingHTTPServer(("127.0.0.1", 0), Model), 0
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with TemporaryDirectory() as name:
        environment = environment_in(Path(name), f"http://127.0.0.1:{server.server_port}")
        install = [sys.executable, "-m", "memconsole", "hook", "install", "claude-code"]
        subprocess.run(install, cwd=name, env=environment, check=True, stdout=subprocess.DEVNULL)
        for answer, (old, new, said, left) in CASES.items():
            (project := Path(name, answer)).mkdir()
            (path := project / "CLAUDE.md").write_text(RULE + FACT)
            edit = {"file_path": str(path), "old_string": old, "new_string": new}
            Model.calls = [("Read", {"file_path": str(path)}), ("Edit", edit)]
            command = [claude, "-p", "Edit the notes.", "--permission-mode", "acceptEdits"]
            subprocess.run(command, cwd=project, env=environment, input=b"", check=True, stdout=subprocess.DEVNULL)
            is_heard = said in Model.last_sent if said else "memconsole:" not in Model.last_sent
            is_right = is_heard and not Model.calls and path.read_text() == left
            print(answer, "as it should be" if is_right else f"wrong. The model was sent: {Model.last_sent[-2000:]}")
            wrong += not is_right
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main(str(Path(sys.argv[1]).absolute())))
