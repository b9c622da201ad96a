"""Making and checking proofs, against RFC 6962 section 2.1 written out as literally as Python allows."""

import hashlib
from dataclasses import replace
from functools import cache

import pytest

from terning.tlog import merkle
from terning.tlog.errors import AuditError
from terning.tlog.notes import Checkpoint
from terning.tlog.proofs import check_consistency, check_inclusion

ENTRIES = tuple(f"entry {index}\n" for index in range(64))
SIZES = range(1, len(ENTRIES) + 1)


def sha256(data):
    return hashlib.sha256(data).digest()


def largest_power_of_two_below(n):
    return max(2**exponent for exponent in range(n) if 2**exponent < n)


@cache
def mth(d):
    if len(d) == 0:
        return sha256(b"")
    if len(d) == 1:
        return sha256(b"\x00" + d[0].encode())
    k = largest_power_of_two_below(len(d))
    return sha256(b"\x01" + mth(d[:k]) + mth(d[k:]))


def path(m, d):
    if len(d) == 1:
        return []
    k = largest_power_of_two_below(len(d))
    return [*path(m, d[:k]), mth(d[k:])] if m < k else [*path(m - k, d[k:]), mth(d[:k])]


def subproof(m, d, b):
    if m == len(d):
        return [] if b else [mth(d)]
    k = largest_power_of_two_below(len(d))
    return [*subproof(m, d[:k], b), mth(d[k:])] if m <= k else [*subproof(m - k, d[k:], False), mth(d[:k])]


def checkpoint(size):
    return Checkpoint("log", size, mth(ENTRIES[:size]))


def flipped(node):
    return bytes([node[0] ^ 1]) + node[1:]


def corruptions(proof):
    for position, node in enumerate(proof):
        yield [*proof[:position], flipped(node), *proof[position + 1 :]]
        yield [*proof[:position], *proof[position + 1 :]]
    yield [*proof, sha256(b"extra")]
    yield [sha256(b"extra"), *proof]


def refused(check, *arguments):
    try:
        check(*arguments)
    except AuditError:
        return True
    return False


@pytest.fixture(scope="module")
def read():
    edge = merkle.Edge()
    nodes = [edge.append(merkle.leaf_hash(entry)) for entry in ENTRIES]
    return lambda indexes: {index: nodes[index] for index in indexes}


def test_roots_match_the_rfc_also_when_the_edge_is_stored_between_appends(read):
    edge = merkle.Edge()
    assert edge.root() == merkle.root_at(0, read) == mth(())
    for size in SIZES:
        edge = merkle.Edge(edge.size, bytes(edge))
        edge.append(merkle.leaf_hash(ENTRIES[size - 1]))
        assert edge.root() == merkle.root_at(size, read) == mth(ENTRIES[:size])


def test_every_inclusion_proof_matches_the_rfc_and_no_corruption_of_it_passes(read):
    for size in SIZES:
        tree = checkpoint(size)
        for index in range(size):
            leaf, proof = mth(ENTRIES[index : index + 1]), path(index, ENTRIES[:size])
            assert merkle.prove_inclusion(index, size, read) == proof
            check_inclusion(leaf, index, tree, proof)
            assert all(refused(check_inclusion, leaf, index, tree, bad) for bad in corruptions(proof))
            assert refused(check_inclusion, flipped(leaf), index, tree, proof)
            assert refused(check_inclusion, leaf, index, replace(tree, root=flipped(tree.root)), proof)
            assert refused(check_inclusion, leaf, index - 1, tree, proof)
            assert refused(check_inclusion, leaf, index + 1, tree, proof)


def test_every_consistency_proof_matches_the_rfc_and_no_corruption_of_it_passes(read):
    for size in SIZES:
        new = checkpoint(size)
        for old in map(checkpoint, range(1, size + 1)):
            proof = subproof(old.size, ENTRIES[:size], True)
            assert merkle.prove_consistency(old.size, size, read) == proof
            check_consistency(old, new, proof)
            assert all(refused(check_consistency, old, new, bad) for bad in corruptions(proof))
            assert refused(check_consistency, replace(old, root=flipped(old.root)), new, proof)
            assert refused(check_consistency, old, replace(new, root=flipped(new.root)), proof)
            assert old == new or refused(check_consistency, old, new, [])


def test_every_log_extends_the_empty_log(read):
    for size in (0, 1, 7):
        check_consistency(checkpoint(0), checkpoint(size), merkle.prove_consistency(0, size, read))
        assert refused(check_consistency, checkpoint(0), checkpoint(size), [mth(())])
        assert refused(check_consistency, Checkpoint("log", 0, sha256(b"other")), checkpoint(size), [])


def test_a_log_cannot_shrink():
    with pytest.raises(AuditError, match="shrunk from 5 entries to 3"):
        check_consistency(checkpoint(5), checkpoint(3), subproof(3, ENTRIES[:5], True))
