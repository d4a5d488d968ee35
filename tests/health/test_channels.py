"""Alerts as they arrive: by mail, and in Slack's format."""

import email
import json
import socket
import threading
from datetime import timedelta
from email.policy import default
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from aiosmtpd.controller import Controller
from apprise.plugins.slack import NotifySlack

from memconsole.health import tasks
from memconsole.health.models import next_midnight
from memconsole.store import clock
from tests.helpers import forget, propose, write

TICKETS = [f"Ticket {number} is closed." for number in range(10, 38)]


def lose_seven_one_at_a_time(owner, space, url):
    owner.post("/spaces/main/settings/alerts/", {"url": url, "include_text": "on"})
    for memory in write(space, "Tell <!channel> about it.", *TICKETS[1:])[:7]:
        propose(space, forget(memory))
    tasks.watch()


@pytest.fixture
def mailbox():
    class Handler:
        async def handle_DATA(self, server, session, envelope):
            controller.received.append((envelope.rcpt_tos, email.message_from_bytes(envelope.content, policy=default)))
            return "250 OK"

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    controller = Controller(Handler(), hostname="127.0.0.1", port=port)
    controller.received = []
    controller.start()
    yield controller
    controller.stop()


@pytest.fixture
def slack(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.received.append((self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"ok")

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.received = []
        monkeypatch.setattr(NotifySlack, "webhook_url", f"http://127.0.0.1:{server.server_port}/services")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_an_alert_arrives_by_mail_and_quotes_its_whole_window(owner, space, mailbox):
    lose_seven_one_at_a_time(owner, space, f"mailto://127.0.0.1:{mailbox.port}?from=a@example.com&to=b@example.com")
    ((recipients, message),) = mailbox.received
    body = message.get_body(["plain"]).get_content()
    assert (recipients, message["Subject"]) == (["b@example.com"], "memconsole: shrink in main")
    assert TICKETS[1] in body and "And 2 more." in body and "/spaces/main/alerts/" in body


def test_an_alert_arrives_in_slacks_format_and_mentions_nobody(owner, space, slack):
    lose_seven_one_at_a_time(owner, space, "slack://T0AAAAAAA/B0BBBBBBB/cccccccccccccccccccccccc")
    ((path, message),) = slack.received
    (attachment,) = message["attachments"]
    assert path == "/services/T0AAAAAAA/B0BBBBBBB/cccccccccccccccccccccccc"
    assert attachment["title"] == "memconsole: shrink in main" and "The store lost 25%" in attachment["text"]
    assert "channel" in attachment["text"] and "<!channel>" not in attachment["text"]


def test_the_digest_arrives_by_mail_and_in_slack_at_midnight_and_not_before(owner, space, mailbox, slack):
    by_mail = f"mailto://127.0.0.1:{mailbox.port}?from=a@example.com&to=b@example.com"
    for url in (by_mail, "slack://T0AAAAAAA/B0BBBBBBB/cccccccccccccccccccccccc"):
        owner.post("/spaces/main/settings/alerts/", {"url": url})
    write(space, "The password is tulip4tulip")
    for seconds, sent in ((-30, 0), (0, 1), (30, 1)):
        with clock.simulated(next_midnight() + timedelta(seconds=seconds)):
            tasks.watch()
        assert len(mailbox.received) == len(slack.received) == sent
    bodies = mailbox.received[0][1].get_body(["plain"]).get_content(), slack.received[0][1]["attachments"][0]["text"]
    assert all("1 note quarantined" in body and "tulip" not in body for body in bodies)


def test_a_plain_web_address_gets_a_hint(owner):
    assert (
        "write json:// in place of http://"
        in owner.post("/spaces/main/settings/alerts/", {"url": "http://a.test"}).text
    )


def test_an_address_cannot_be_added_twice(owner, space):
    for _ in range(2):
        reply = owner.post("/spaces/main/settings/alerts/", {"url": "json://a.test/hook"})
    assert "already a channel" in reply.text and space.channels.count() == 1
