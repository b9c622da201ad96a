"""A node that serves inside the test's own process, where a race can be forced.

Only this file and work.py reach into the service. The tests go through the API and the commands.
"""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from unittest import mock

from werkzeug.wsgi import ClosingIterator

from terning.app import create_app
from terning.core.service import Service
from terning.settings import Settings
from tests.support import wsgi
from tests.support.commands import invoke, surroundings
from tests.support.node import Installation

_PATIENCE_SECONDS = 60


class App(Installation):
    """Like a `Node`, but with no process or socket, so only a `Client` can reach it."""

    run = invoke
    _service = None

    def start(self):
        self.run("migrate")
        with surroundings(self):
            self._service = Service(Settings.from_environment())
        self._flask = create_app(self._service)
        self.url = wsgi.publish(self._flask)
        return self

    def stop(self):
        if self._service:
            wsgi.withdraw(self.url)
            self._service.close()
            self._service = None

    @contextmanager
    def before_each_write(self, hook):
        """Calls `hook` when a request has read what it needs and is about to ask for the log's lock."""
        commit = self._service.writer.commit

        def hooked(*arguments, **options):
            hook()
            return commit(*arguments, **options)

        with mock.patch.object(self._service.writer, "commit", hooked):
            yield

    @contextmanager
    def around_each_answer(self, context):
        """Enters `context()` while an answer is made, and again for each chunk of it."""
        application = self._flask.wsgi_app

        def wrapped(*arguments):
            with context():
                body = application(*arguments)
            with closing(ClosingIterator(body)) as chunks:
                while True:
                    with context():
                        chunk = next(chunks, None)
                    if chunk is None:
                        return
                    yield chunk

        with mock.patch.object(self._flask, "wsgi_app", wrapped):
            yield

    @contextmanager
    def around_each_transaction(self, context):
        """Enters `context()` for as long as the log's lock is held, on the thread that holds it."""
        write = self._service.database.write

        @contextmanager
        def wrapped(*arguments, **options):
            with context(), write(*arguments, **options) as connection:
                yield connection

        with mock.patch.object(self._service.database, "write", wrapped):
            yield


def race(apps, requests):
    """Make the requests at once, letting none write until all have read. Returns what each returns."""
    start, thread = threading.Barrier(len(requests), timeout=_PATIENCE_SECONDS), threading.local()

    def line_up():
        if thread.__dict__.pop("is_due", False):
            start.wait()

    def run(request):
        thread.is_due = True
        try:
            return request()
        finally:
            line_up()  # One that wrote nothing must not keep the others waiting.

    with ExitStack() as stack, ThreadPoolExecutor(len(requests)) as pool:
        for app in apps:
            stack.enter_context(app.before_each_write(line_up))
        return list(pool.map(run, requests))


def overtake(app, slow, quick):
    """Run all of `quick` between the reading and the writing of `slow`. Returns what `slow` returns."""
    waiting, thread = [quick], threading.current_thread()

    def let_pass():
        if waiting and threading.current_thread() is thread:
            with ThreadPoolExecutor(1) as pool:
                pool.submit(waiting.pop()).result()

    with app.before_each_write(let_pass):
        outcome = slow()
    assert not waiting, f"the slow request never came to write: {outcome}"
    return outcome


@contextmanager
def days_ago(days):
    """Sets this process's clock back, or ahead. Use an app of the test's own: its log keeps the times."""
    true_time, shift = time.time_ns, round(days * 86_400e9)
    with mock.patch.multiple(time, time_ns=lambda: true_time() - shift, time=lambda: time.time_ns() / 1e9):
        yield
