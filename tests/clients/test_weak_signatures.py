"""Both clients refuse the keys and signatures on which implementations of Ed25519 differ."""

import hashlib

import pytest
from nacl import bindings

from terning.client import CheckError
from terning.tlog.errors import AuditError
from terning.tlog.notes import VerifierKey, encode_base64, note_text
from tests.audit.forger import KEY, Forger
from tests.clients.liar import Answer

PRIME = 2**255 - 19
ORDER = 2**252 + 27742317777372353535851937790883648493
SECRET = 7


def as_bytes(number):
    return number.to_bytes(32, "little")


def times_base(number):
    return bindings.crypto_scalarmult_ed25519_base_noclamp(as_bytes(number))


IDENTITY = as_bytes(1)
OF_ORDER_8 = bytes.fromhex("c7176a703d4dd84fba3c0b760d10670f2a2053fa2c39ccc64ec7fd7792ac037a")
PUBLIC = times_base(SECRET)
OUR_KEY = VerifierKey(KEY.name, PUBLIC)


def signed_with(r_point, r, s_added=0):
    log = Forger()
    roll = log.shown(log.roll())
    text = note_text(roll["records"][0]["receipt"])
    k = int.from_bytes(hashlib.sha512(r_point + PUBLIC + text.encode()).digest(), "little")
    signature = OUR_KEY.key_id + r_point + as_bytes((r + k * SECRET) % ORDER + s_added)
    roll["records"][0]["receipt"] = f"{text}\n— {KEY.name} {encode_base64(signature)}\n"
    return roll


WEAK = {
    "R of small order": (IDENTITY, 0),
    "R not canonical": (as_bytes(PRIME + 1), 0),
    "R that needs the cofactor": (bindings.crypto_core_ed25519_add(times_base(5), OF_ORDER_8), 5),
    "S too large": (times_base(5), 5, ORDER),
}


@pytest.mark.parametrize("signature", WEAK.values(), ids=WEAK)
def test_a_weak_signature_is_refused(either_client, liar, signature, fails_check):
    dice = either_client(liar.url, key=OUR_KEY.encode())
    assert dice.check(signed_with(times_base(5), 5))
    liar.behaviour = lambda liar, request: Answer({"keys": [OUR_KEY.encode()]})
    with fails_check("signature", match="signature"):
        dice.check(signed_with(*signature))


def test_a_weak_key_is_refused(either_client, liar):
    points = [OF_ORDER_8]
    while points[-1] != IDENTITY:
        points.append(bindings.crypto_core_ed25519_add(points[-1], OF_ORDER_8))
    assert len(points) == 8
    for point in (*points, as_bytes(1 + 2**255), as_bytes(PRIME), as_bytes(PRIME + 3)):
        with pytest.raises((AuditError, CheckError), match="weak"):
            either_client(liar.url, key=VerifierKey(KEY.name, point).encode()).log_key()
