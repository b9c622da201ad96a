"""For load balancers and monitoring. These take no API token and are never rate limited."""

import hmac
import os

import prometheus_client
from flask import Blueprint, Response
from prometheus_client.multiprocess import MultiProcessCollector
from werkzeug.exceptions import NotFound

from terning.api import outputs
from terning.api.context import bearer_token, service
from terning.api.operations import get
from terning.api.responses import json_response
from terning.errors import UnauthenticatedError

blueprint = Blueprint("probes", __name__)

_METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8"


@get(blueprint, "/healthz", response=outputs.Health, probe=True)
def get_health() -> Response:
    """Ask whether the process is alive"""
    return json_response({"status": "ok"})


@get(blueprint, "/readyz", response=outputs.Health, refusals=(503,), probe=True)
def get_readiness() -> Response:
    """Ask whether this node can serve

    It can when its database takes writes, and holds all of the log that the node has seen.
    """
    service().guard.inspect(service().database)
    service().database.check_writable()
    return json_response({"status": "ok"})


@get(blueprint, "/metrics", media=["text/plain"], refusals=(401, 404), probe=True)
def get_metrics() -> Response:
    """Get Prometheus metrics

    They add up this node's workers. The bearer token is `TERNING_METRICS_TOKEN`; without that setting
    the route is off.
    """
    expected = service().settings.metrics_token
    if expected is None:
        raise NotFound
    if not hmac.compare_digest((bearer_token() or "").encode(), expected.encode()):
        raise UnauthenticatedError("The metrics take their own token, as `Authorization: Bearer TOKEN`.")
    registry = prometheus_client.REGISTRY
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        MultiProcessCollector(registry := prometheus_client.CollectorRegistry())  # type: ignore[no-untyped-call]
    return Response(prometheus_client.generate_latest(registry), content_type=_METRICS_TYPE)
