"""One person with a browser."""

from contextlib import contextmanager
from copy import copy
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect

PATIENCE_MS = 60_000  # It only ends a hopeless wait.
MARKUP = '<img src=x onerror="alert(1)"></script><b>&amp;'


class Visitor:
    """`refused` names what the browser may log a failed request for: a status, or an error's name."""

    def __init__(self, browser, url, *, refused=(), init_script=None, **options):
        self.url = url
        self.refused = [str(cause) for cause in refused]
        self.requests = []
        self._complaints = []
        defaults = {"locale": "en-GB", "reduced_motion": "reduce", "service_workers": "block"}
        self.context = browser.new_context(
            permissions=["clipboard-read", "clipboard-write"], **defaults | options
        )
        self.context.set_default_timeout(PATIENCE_MS)
        if init_script:
            self.context.add_init_script(init_script)
        self.page = self.context.new_page()
        self._listen()

    def _listen(self):
        self.page.on("console", self._logged)
        self.page.on("pageerror", lambda error: self._complaints.append(error.stack))
        self.page.on("request", lambda request: self.requests.append(request))

    def __call__(self, selector, **options):
        return self.page.locator(selector, **options)

    def go(self, address):
        self.page.goto(self.url + address if address.startswith("/") else address)
        return self

    def roll(self, mark="checked", key=None):
        """Roll by the button or by a key, and give the dice once they have landed."""
        self("#dice > *").evaluate_all("pieces => pieces.forEach(piece => piece.dataset.before = '')")
        if key:
            self.page.keyboard.press(key)
        else:
            self("#roll").click()
        expect(self("#dice.thrown[aria-busy=false] > :not([data-before])").first).to_be_visible()
        expect(self("#mark")).to_have_attribute("data-mark", mark)
        return self.dice()

    def hold(self, *positions):
        for position in positions:
            self("#dice .die").nth(position).click()

    def held(self):
        marked = "dice => dice.flatMap((die, position) => die.querySelector('.held') ? [position] : [])"
        return self("#dice .die").evaluate_all(marked)

    def another_tab(self, address):
        """The same browser, which `leave` closes."""
        tab = copy(self)
        tab.page = self.context.new_page()
        tab._listen()
        return tab.go(address)

    def confirm(self, selector):
        self(selector).first.click()
        self("#confirm-yes").click()

    @contextmanager
    def outage(self, pattern, *, carried_out=False):
        """Matching requests get no answer. With `carried_out`, the server does get them."""

        def lose(route):
            if carried_out:
                route.fetch()
            route.abort()

        self.refused.append("ERR_FAILED")
        self.page.route(pattern, lose)
        yield
        self.page.unroute(pattern)

    def dice(self):
        return [int(name.split(": ")[1].split(",")[0]) for name in self.names_of_dice()]

    def names_of_dice(self):
        return self("#dice .die").evaluate_all("dice => dice.map(die => die.ariaLabel)")

    def roll_id(self):
        return urlsplit(self("#mark-link a").get_attribute("href")).path.split("/")[-1]

    def copy(self, selector):
        self(selector).click()
        expect(self("#announcer")).to_have_text(self.text("copy.done"))
        self("#announcer").evaluate("announcer => announcer.textContent = ''")
        return self.page.evaluate("navigator.clipboard.readText()")

    def download(self, selector):
        with self.page.expect_download() as started:
            self(selector).click()
        return Path(started.value.path())

    def text(self, key):
        return self.run("lib/words.js", "(words, key) => words.t(key)", key)

    def run(self, module, function, argument=None):
        """Call a JavaScript function with one of the page's modules and the argument."""
        script = f"async argument => ({function})(await import('/assets/scripts/{module}'), argument)"
        return self.page.evaluate(script, argument)

    def writes(self):
        return [request for request in self.requests if request.method == "POST"]

    def leave(self):
        """Close the browser, and give all that it should not have done."""
        cookies = self.context.cookies()
        self.context.close()
        addresses = (request.url.removeprefix("blob:") for request in self.requests)
        outside = [address for address in addresses if not address.startswith(("http://127.0.0.1:", "data:"))]
        return self._complaints + outside + cookies

    def _logged(self, message):
        foreseen = any(cause in message.text for cause in self.refused)
        if message.type == "error" and not foreseen:
            self._complaints.append(message.text)


def link_of(member):
    return f"/rooms/{member.room}#token={member.token}"
