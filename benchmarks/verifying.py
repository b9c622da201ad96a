"""One export, checked by Python and by JavaScript, and a smaller one in a browser."""

import subprocess
import tempfile
from functools import partial
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.measuring import median_seconds, report
from benchmarks.scale import fill
from tests.support.evidence import export
from tests.support.node import Node
from tests.support.programs import require

ROLLS, IN_A_BROWSER, TURNS = 100_000, 10_000, 3

# The longest gap between two timers is the longest that a click would have had to wait.
CHECK_IN_PAGE = """async (key) => {
  const { verify } = await import("/client/terning.js");
  const text = await (await fetch("/v1/rooms/lobby/export")).text();
  const start = performance.now();
  let [last, longest] = [start, 0];
  const timer = setInterval(() => {
    [last, longest] = [performance.now(), Math.max(longest, performance.now() - last)];
  });
  const { verdict, rolls } = await verify(text, { key });
  clearInterval(timer);
  return [verdict, rolls, performance.now() - start, Math.max(longest, performance.now() - last)];
}"""


def run():
    with tempfile.TemporaryDirectory() as folder, Node(f"{folder}/node") as node:
        fill(node, "lobby", IN_A_BROWSER)
        in_a_browser(node.start(workers=1))
        fill(node, "lobby", ROLLS - IN_A_BROWSER)
        file, key = Path(folder, "export.jsonl"), node.key
        file.write_bytes(export(node.client, "lobby"))
        commands = (
            [*node.command, "verify", file, "--key", key],
            [require("node", "nodejs"), Path(__file__).with_name("verify.mjs"), file, key],
        )
        node.stop()
        python, javascript = median_seconds(
            TURNS, *(partial(subprocess.check_output, each) for each in commands)
        )
    report(
        "100,000 rolls: JavaScript's time / Python's",
        javascript / python,
        "x",
        at_most=2,
        note=f"{javascript:.1f} s / {python:.1f} s",
    )


def in_a_browser(node):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=require("chromium", "chromium"))
        page = browser.new_page()
        page.goto(f"{node.url}/healthz")
        verdict, rolls, milliseconds, longest = page.evaluate(CHECK_IN_PAGE, node.key)
        browser.close()
    assert (verdict, rolls) == ("verified", IN_A_BROWSER)
    report(
        "10,000 rolls in Chromium: the longest pause",
        longest,
        "ms",
        at_most=200,
        note=f"{milliseconds / 1000:.1f} s in all",
    )
