"""Settings, read once from the environment. docs/operations.md describes each."""

import os
import resource
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from urllib.parse import quote, urlsplit

from environs import Env, EnvValidationError, ValidationError

from terning.errors import SetupError
from terning_migrations.release_1 import stray_database

DEFAULT_RATE_LIMIT = 12_000
SPARE_FILES = 128
_PREFIX = "TERNING_"
_MAX_CONNECTIONS = 8_000


@dataclass(frozen=True)
class Settings:
    data_dir: Path
    database_url: str
    signing_key_file: Path
    public_url: str | None
    keys_required: bool
    rate_limit: int | None
    rate_limit_storage: str
    trusted_proxies: int
    metrics_token: str | None
    # TERNING_ names that are no setting. Not refused, since an orchestrator may add TERNING_PORT by itself.
    unknown: list[str]

    @classmethod
    def from_environment(cls) -> Self:
        env = Env(prefix=_PREFIX)
        env.add_parser("optional", _optional)
        env.add_parser("public_url", _public_url)
        env.add_parser("access", _keys_required)
        env.add_parser("hops", _hops)
        env.add_parser("rate_limit", _rate_limit)
        try:
            data_dir = Path(env.optional("DATA_DIR", "") or "terning-data").expanduser().absolute()
            if data_dir.exists() and not data_dir.is_dir():
                raise SetupError(f"TERNING_DATA_DIR must be a folder, and {data_dir} is a file.")
            key_file = env.optional("SIGNING_KEY_FILE", "") or data_dir / "signing.key"
            return cls(
                data_dir=data_dir,
                database_url=env.optional("DATABASE_URL", "") or _default_database(data_dir),
                signing_key_file=Path(key_file).expanduser(),
                public_url=env.public_url("PUBLIC_URL", ""),
                keys_required=env.access("ACCESS", ""),
                rate_limit=env.rate_limit("RATE_LIMIT", ""),
                rate_limit_storage=env.optional("RATE_LIMIT_STORAGE", "") or "memory://",
                trusted_proxies=env.hops("TRUSTED_PROXIES", ""),
                metrics_token=env.optional("METRICS_TOKEN", ""),
                unknown=sorted({name for name in os.environ if name.startswith(_PREFIX)} - env.dump().keys()),
            )
        except EnvValidationError as error:
            raise SetupError(str(error)) from None

    def make_data_dir(self) -> None:
        self.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)


def connection_limit() -> int:
    """How many connections one worker may hold, leaving some open files for everything else."""
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    return (
        _MAX_CONNECTIONS
        if most_files == resource.RLIM_INFINITY
        else min(_MAX_CONNECTIONS, most_files - SPARE_FILES)
    )


def _optional(value: str) -> str | None:
    """An empty setting counts as unset, since that is how Compose files and unit files pass one."""
    return value.strip() or None


def _public_url(value: str) -> str | None:
    url = value.strip().rstrip("/")
    if not url:
        return None
    try:
        parts = urlsplit(url)
    except ValueError:
        parts = urlsplit("")
    plain = url.isascii() and url.isprintable() and not set(url) & set(' ?#"<>')
    if not (plain and parts.scheme in ("http", "https") and parts.hostname):
        raise ValidationError("Give an address such as https://example.org or https://example.org/dice.")
    return url


def _keys_required(value: str) -> bool:
    word = value.strip().lower() or "open"
    if word not in ("open", "keys"):
        raise ValidationError("Give open or keys.")
    return word == "keys"


def _hops(value: str) -> int:
    word = value.strip() or "0"
    if not (word.isdecimal() and len(word) < 3):
        raise ValidationError("Give the number of proxies in front of the service, from 0 to 99.")
    return int(word)


def _rate_limit(value: str) -> int | None:
    word = value.strip().lower() or "on"
    if word in ("on", "off"):
        return DEFAULT_RATE_LIMIT if word == "on" else None
    if not (word.isdecimal() and len(word) < 10 and int(word) > 0):
        raise ValidationError("Give on, off, or a number of points a minute.")
    return int(word)


def _default_database(data_dir: Path) -> str:
    return f"sqlite:///{quote(os.fsencode(stray_database(data_dir) or data_dir / 'terning.db'))}"
