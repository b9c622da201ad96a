"""Checking RFC 6962 proofs. Of `merkle`, which makes them, this shares only the hash functions."""

from collections.abc import Sequence

from terning.tlog.errors import AuditError
from terning.tlog.merkle import EMPTY_ROOT, node_hash
from terning.tlog.notes import Checkpoint, decode_base64


def decode_path(path: Sequence[str]) -> list[bytes]:
    return [decode_base64(node) for node in path]


def check_inclusion(leaf: bytes, index: int, checkpoint: Checkpoint, path: Sequence[bytes]) -> None:
    """Raise unless `path` places the leaf hash at `index` in the checkpoint's tree (section 2.1.1)."""
    if not 0 <= index < checkpoint.size:
        raise AuditError(f"the checkpoint covers {checkpoint.size} entries, and entry {index} is not one")
    root = leaf
    for sibling, on_left in _climb(index, checkpoint.size - 1, path):
        root = node_hash(sibling, root) if on_left else node_hash(root, sibling)
    if root != checkpoint.root:
        raise AuditError("its path does not lead to the checkpoint")


def roots_before(index: int, size: int, path: Sequence[bytes]) -> list[bytes]:
    """From an audit path, the roots of the complete subtrees left of its leaf, largest first."""
    return [sibling for sibling, on_left in reversed(_climb(index, size - 1, path)) if on_left]


def check_consistency(old: Checkpoint, new: Checkpoint, path: Sequence[bytes]) -> None:
    """Raise unless `path` shows that the new tree begins with all of the old one (section 2.1.2)."""
    if new.size < old.size:
        raise AuditError(f"the log has shrunk from {old.size} entries to {new.size}")
    if old.size == new.size:
        holds = not path and old.root == new.root
    elif old.size == 0:
        holds = not path and old.root == EMPTY_ROOT
    else:
        holds = _both_roots(old, new.size, path) == (old.root, new.root)
    if not holds:
        raise AuditError(
            f"the log of {new.size} entries does not begin with the earlier log of {old.size} entries"
        )


def _both_roots(old: Checkpoint, new_size: int, path: Sequence[bytes]) -> tuple[bytes, bytes]:
    """Climb from the old tree's last complete subtree. The old root takes only what lies to its left."""
    height = (old.size & -old.size).bit_length() - 1
    if old.size == 1 << height:  # That subtree is the whole old tree, so the path leaves it out.
        path = [old.root, *path]
    if not path:
        raise AuditError("the path has too few hashes")
    old_root = new_root = path[0]
    for sibling, on_left in _climb((old.size - 1) >> height, (new_size - 1) >> height, path[1:]):
        if on_left:
            old_root, new_root = node_hash(sibling, old_root), node_hash(sibling, new_root)
        else:
            new_root = node_hash(new_root, sibling)
    return old_root, new_root


def _climb(node: int, last: int, path: Sequence[bytes]) -> list[tuple[bytes, bool]]:
    """Pair each hash with whether it joins from the left, going up from `node` in a row 0 to `last`."""
    sides = []
    while last:
        if node % 2 or node < last:  # Otherwise the node has no sibling, and moves up as it is.
            sides.append(node % 2 == 1)
        node, last = node // 2, last // 2
    if len(path) != len(sides):
        raise AuditError(f"the path has too {'few' if len(path) < len(sides) else 'many'} hashes")
    return list(zip(path, sides, strict=True))
