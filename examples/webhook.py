"""Hear of every roll in a site's rooms. Needs the `standardwebhooks` package.

Usage: WEBHOOK_SECRET=whsec_... python webhook.py SERVER_URL PUBLIC_KEY PORT
The operator gets the secret from `terning keys webhook ID URL`.
"""

import os
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

from standardwebhooks import Webhook, WebhookVerificationError

from terning.client import Change, CheckError, Terning

server, key, port = sys.argv[1:]
dice = Terning(server, key=key)
webhook = Webhook(os.environ["WEBHOOK_SECRET"])
# A change may come twice. A real site stores the ids with its games, in one transaction.
handled: set[str] = set()


def handle(change: Change) -> None:
    if change["type"] == "change.too_large":
        print(f"Get roll {change['data']['roll']} with the site key.", flush=True)
        return
    if not change["type"].startswith("roll."):
        print(change["type"], change["room"], flush=True)
        return
    try:
        roll = dice.check(change["data"])
    except CheckError as error:  # Still acknowledged, or it would hold up every later change.
        print(f"Do not trust change {change['id']}. {error}", flush=True)
        return
    if roll["results"]:
        print(f"Roll {roll['seq']}: {roll['notation']} gave {roll['results'][0]['total']}", flush=True)
    elif roll["omitted"] == "size":  # `get_roll` has every die.
        print(f"Roll {roll['seq']}: {roll['notation']} gave too many dice to post", flush=True)


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        try:
            change = webhook.verify(body, dict(self.headers))
        except WebhookVerificationError:
            self.send_error(401)
            return
        if change["id"] not in handled:
            handle(change)
            handled.add(change["id"])
        self.send_response(204)  # Until it has a 2xx, the server sends this change again, and no later one.
        self.end_headers()


HTTPServer(("127.0.0.1", int(port)), Receiver).serve_forever()
