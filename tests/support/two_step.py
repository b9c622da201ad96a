"""A player's side of a two-step roll."""

import hashlib
import secrets

from tests.support.client import expect


def new_seeds(count=1):
    return [secrets.token_hex(32) for _ in range(count)]


def commits(seeds):
    return [hashlib.sha256(b"terning/v1 client" + bytes.fromhex(seed)).hexdigest() for seed in seeds]


def finish(client, roll, seeds):
    return expect(client.post(f"/v1/rolls/{roll['id']}/finish", client_seeds=seeds), 200)


def send_seed(client, roll, seed):
    return expect(client.post(f"/v1/rolls/{roll['id']}/seeds", client_seed=seed), 200)


def void(client, roll):
    return expect(client.post(f"/v1/rolls/{roll['id']}/void"), 200)
