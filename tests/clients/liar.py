"""A server that holds the log's key and does as it likes: a proxy in front of an honest one."""

import hashlib
import json
import re
import threading
import traceback
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from terning import dice
from terning.dice.stream import server_commit
from terning.tlog.merkle import leaf_hash
from terning.tlog.notes import SigningKey, note_text

PASSED_ON = ("Accept-Language", "Authorization", "Idempotency-Key")


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    headers: dict
    body: dict | None

    @property
    def opens(self):
        return self.method == "POST" and self.path.endswith(("/rolls", "/reroll", "/batches"))

    @property
    def gives_seed(self):
        return "client_seed" in json.dumps(self.body)

    def asking(self, **fields):
        return replace(self, body=self.body | fields)


@dataclass(frozen=True)
class Answer:
    """`body` is JSON, or the bytes to send."""

    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


class Liar:
    """Each request goes to `behaviour(liar, request)`, which gives an `Answer`, or None to hang up."""

    def __init__(self, node, url):
        self.node = node
        self.url = url
        self.signing_key = SigningKey.decode((node.data_dir / "signing.key").read_text().strip())
        self.reset()

    def reset(self):
        self.requests = []
        self.behaviour = Liar.honestly

    def answer(self, request):
        self.requests.append(request)
        try:
            return self.behaviour(self, request)
        except Exception:  # A fault in the test must fail it at once, and not be retried.
            return Answer({"detail": traceback.format_exc()}, 418)

    def honestly(self, request):
        got = self.node.client.request(
            request.method, request.path, json=request.body, headers=request.headers
        )
        is_json = re.search("[/+]json", got.headers.get("Content-Type", "")) and got.content
        return Answer(got.json() if is_json else got.content, got.status_code)

    def sign_again(self, roll, *, key=None, edit=lambda entry: entry):
        """Make a roll's receipts fit its bodies and each other, after `edit` has had each entry's text."""
        leaves = {}
        for record in roll["records"]:
            old = note_text(record["receipt"])
            entry = with_line(old, "body", hashlib.sha256(record["body"].encode()).hexdigest())
            entry = edit(re.sub("(?m)(?<=^prev ).*", lambda prev: leaves.get(prev[0], prev[0]), entry))
            leaves[leaf_hash(old).hex()] = leaf_hash(entry).hex()
            record["receipt"] = (key or self.signing_key).sign(entry)
        return roll

    def throw_with(self, roll, server_seed, *, commit_too):
        """Give a finished roll the dice of another server seed, and sign all of it."""
        opened, finished = roll["records"]
        seeds = [bytes.fromhex(seed) for seed in json.loads(finished["body"])["client_seeds"]]
        thrown = dice.roll(roll["notation"], server_seed=server_seed, client_seeds=seeds)
        edit_body(finished, server_seed=server_seed.hex(), draws=thrown.draws, digest=thrown.digest)
        if commit_too:
            edit_body(opened, server_commit=server_commit(server_seed))
        return self.sign_again(roll | {"results": thrown.results(), "summary": thrown.summary})


def opening(lie):
    return lambda liar, request: (lie if request.opens else Liar.honestly)(liar, request)


def finishing(lie):
    return lambda liar, request: (lie if request.gives_seed else Liar.honestly)(liar, request)


def asks(**fields):
    """The honest server signs the lie itself, since it is asked for something else."""
    return lambda liar, request: liar.honestly(request.asking(**fields))


def answers(forge):
    return lambda liar, request: Answer(forge(liar, liar.honestly(request).body))


def edit_body(record, **fields):
    record["body"] = json.dumps(json.loads(record["body"]) | fields, separators=(",", ":"))


def with_line(entry, name, value):
    return re.sub(f"(?m)^{name} .*", f"{name} {value}", entry)


@contextmanager
def lying_in_front_of(node):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            headers = {name: self.headers[name] for name in PASSED_ON}
            request = Request(self.command, self.path, headers, json.loads(body) if body else None)
            if answer := liar.answer(request):
                self.send_response_only(answer.status)
                for header in ({"Content-Type": "application/json"} | answer.headers).items():
                    self.send_header(*header)
                self.end_headers()
                is_bytes = isinstance(answer.body, bytes)
                with suppress(ConnectionError):  # A client may hang up on a body that is too large.
                    self.wfile.write(answer.body if is_bytes else json.dumps(answer.body).encode())

        do_GET = do_PATCH = do_DELETE = do_POST

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as proxy:
        liar = Liar(node, f"http://127.0.0.1:{proxy.server_port}")
        threading.Thread(target=proxy.serve_forever, args=(0.05,)).start()
        try:
            yield liar
        finally:
            proxy.shutdown()
