"""Checking a roll, an export or a server with nothing but the log's key, and reporting on it.

Other programs get `verify` and `Report` from `terning.client`. The rest is internal.
"""

from terning.records.entries import LaterVersionError
from terning.tlog.errors import AuditError
from terning.verify.report import Gap, GapCode, Report, Throw, Verdict
from terning.verify.roll_json import CheckedRoll, check_roll
from terning.verify.sources import verify, verify_url

__all__ = [
    "AuditError",
    "CheckedRoll",
    "Gap",
    "GapCode",
    "LaterVersionError",
    "Report",
    "Throw",
    "Verdict",
    "check_roll",
    "verify",
    "verify_url",
]
