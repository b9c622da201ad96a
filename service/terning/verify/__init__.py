"""Checking a roll, an export or a server with nothing but the log's key, and reporting on it.

Other programs get `verify` and `Report` from `terning.client`. The rest is internal.
"""

from terning.verify.report import GapCode, Report, Verdict
from terning.verify.sources import verify, verify_url

__all__ = ["GapCode", "Report", "Verdict", "verify", "verify_url"]
