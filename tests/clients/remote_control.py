"""The JavaScript client behind the Python client's interface, so that one test can drive either."""

import json
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

from terning import client
from tests.support.programs import require

OPTIONS = ("checked", "idempotency_key")
_memories = []  # Kept alive, so that no two have the same id.


@contextmanager
def javascript_clients():
    """Gives a stand-in for the class `Terning`. All its clients live in one node process."""
    command = [require("node", "nodejs"), Path(__file__).with_suffix(".mjs")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as node:
        yield RemoteObject(node, None).new


class RemoteObject:
    def __init__(self, node, number):
        self._node = node
        self._number = number

    def __getattr__(self, method):
        def call(*arguments, **fields):
            if "memory" in fields:  # One mapping here stands for one Map there.
                _memories.append(fields["memory"])
                fields["memory"] = id(fields["memory"])
            options = {camel_case(name): fields.pop(name) for name in OPTIONS if name in fields}
            return self._call(camel_case(method), [*arguments, *filter(None, (fields, options))])

        return call

    def _call(self, method, arguments):
        request = {"target": self._number, "method": method, "args": arguments}
        print(json.dumps(request, default=list), file=self._node.stdin, flush=True)
        match json.loads(self._node.stdout.readline()):
            case {"error": thrown, "object": number}:
                raise as_python(thrown, RemoteObject(self._node, number))
            case {"object": number}:
                return RemoteObject(self._node, number)
            case {"iterator": number}:
                return items_of(RemoteObject(self._node, number))
            case {"text": text}:
                return text.encode()
            case response:
                return response["value"]


def items_of(iterator):
    while not (step := iterator.next())["done"]:
        yield step["value"]


def as_python(thrown, remote):
    """The Python client's error of the same name. JavaScript's own fields, such as `code`, come along."""
    if thrown["name"] == "TypeError":
        return TypeError(thrown["message"])
    assert issubclass(getattr(client, thrown["name"], object), client.TerningError), thrown["stack"]
    error = getattr(client, thrown["name"])(thrown["message"])
    vars(error).update(thrown["fields"], resume=remote.resume if thrown["resumes"] else None)
    return error


def summary(report):
    """What both clients' reports have, as JSON."""
    fields = report.as_json() if isinstance(report, client.Report) else report
    return {
        name: fields[name]
        for name in ("verdict", "room", "rolls", "gaps", "throws", "seeds", "mine", "forgotten", "voided")
    }


def camel_case(name):
    return re.sub("_(.)", lambda match: match[1].upper(), name)
