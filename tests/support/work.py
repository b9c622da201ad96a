"""Counting the work that requests cause, which unlike their time is the same on every machine."""

import sys
import threading
from collections import Counter
from contextlib import ExitStack, contextmanager
from unittest import mock

from sqlalchemy import Engine, event

from terning.dice import roller, stream


class _Counting(threading.local):
    """Only the answering thread and the holder of the log's lock are counted, and not those that poll."""

    is_counted = False
    holds_lock = False


def fixed_dice():
    """A context in which every seed gives the same stream, so that a roll's work is not left to chance."""
    return mock.patch.object(roller, "stream_key", return_value=bytes(32))


@contextmanager
def counting(app):
    """Yields a counter of `throws`, `passes`, `locked passes`, `calls`, `statements` and `bytes` written.

    A pass is one draw from the roller's stream. The last two are counted on SQLite only.
    """
    work, thread, as_faces = Counter(), _Counting(), stream._as_faces

    def draw(words, sides):
        work.update({"throws": words.size, "passes": 1, "locked passes": thread.holds_lock})
        return as_faces(words, sides)

    def note_statement(_connection, _cursor, statement, parameters, *_):
        if thread.is_counted:
            work["statements"] += 1
            work["bytes"] += _size(parameters) if statement.startswith(("INSERT", "UPDATE")) else 0

    def note_call(_frame, kind, _argument):
        if kind in ("call", "c_call"):
            work["calls"] += 1

    @contextmanager
    def counted(holds_lock):
        thread.is_counted, thread.holds_lock = True, holds_lock
        sys.setprofile(note_call)
        try:
            yield
        finally:
            sys.setprofile(None)
            thread.is_counted = thread.holds_lock = False

    with ExitStack() as stack:
        event.listen(Engine, "before_cursor_execute", note_statement)
        stack.callback(event.remove, Engine, "before_cursor_execute", note_statement)
        stack.enter_context(mock.patch.object(stream, "_as_faces", draw))
        stack.enter_context(app.around_each_transaction(lambda: counted(holds_lock=True)))
        stack.enter_context(app.around_each_answer(lambda: counted(holds_lock=False)))
        yield work


def _size(value):
    if isinstance(value, dict | list | tuple):
        return sum(map(_size, value.values() if isinstance(value, dict) else value))
    return len(value) if isinstance(value, str | bytes | memoryview) else 8
