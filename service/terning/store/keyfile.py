"""The signing key, which is kept outside the database so that a copy of that cannot sign."""

import secrets
from pathlib import Path

from terning.errors import SetupError
from terning.store.files import replace_file
from terning.tlog.errors import AuditError
from terning.tlog.notes import SigningKey


def read_key(path: Path) -> SigningKey:
    try:
        return SigningKey.decode(path.read_text("utf-8-sig", errors="replace").strip())
    except FileNotFoundError:
        raise SetupError(
            f"The signing key {path} is missing. Put the log's key there, from another node or from its "
            "backup, or set TERNING_SIGNING_KEY_FILE to where it is."
        ) from None
    except OSError as error:
        raise SetupError(
            f"The signing key {path} cannot be read: {error.strerror}. Check its path and permissions."
        ) from None
    except AuditError:
        raise SetupError(f"{path} does not hold a signing key. Put the log's key there.") from None


def create_key(path: Path) -> None:
    """Make a key with a random name. That is the log's origin, so it must outlast a change of address."""
    key = SigningKey.generate(f"terning/{secrets.token_hex(8)}")
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replace_file(path) as file:
            file.write(f"{key.encode()}\n".encode())
    except OSError as error:
        raise SetupError(f"The signing key {path} cannot be made: {error.strerror}.") from None
