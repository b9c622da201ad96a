"""The roller as an installed page."""

from playwright.sync_api import expect

from terning.pages import assets


def test_the_roller_opens_with_no_server_and_takes_no_old_file_while_there_is_one(visit, make_node):
    node = make_node().start(workers=1)
    visitor = visit(node.url, service_workers="allow", refused=["net::ERR_"])
    visitor.page.evaluate("navigator.serviceWorker.ready.then(() => {})")
    node.kill()

    visitor.go(f"{node.url}/?notation=4d6kh3+2&lang=nb")
    expect(visitor("#tray-title")).to_have_text("4T6kh3+2")
    visitor("#roll").click()
    visitor("#use-device").click()
    expect(visitor("#mark")).to_have_attribute("data-mark", "device")
    dice = visitor.dice()
    visitor.page.reload()
    expect(visitor("#score-total")).to_have_text(str(sum(dice) - min(dice) + 2))

    visitor.go(f"{node.url}/?faces=Rock&faces=Paper&faces=Scissors&bands=1:Lose&bands=2..:Win")
    visitor("#on-device").check()
    visitor("#roll").click()
    expect(visitor("#odds-outcomes li")).to_have_text(["Lose33.33%", "Win66.67%"])
    face = visitor("#dice .die").inner_text().strip()
    expect(visitor("#landed")).to_have_text("Lose" if face == "Rock" else "Win")
    visitor("#on-device").uncheck()

    spoil = """async () => {
        const cache = await caches.open((await caches.keys())[0]);
        for (const request of await cache.keys()) await cache.put(request, new Response("stale"));
    }"""
    visitor.page.evaluate(spoil)
    node.start(workers=1, port=node.port)
    visitor.go(node.url).roll()


def test_an_upgrade_changes_the_service_worker(reader, monkeypatch):
    before = reader.get("/service-worker.js").text
    monkeypatch.setattr(assets, "_digest", lambda: "another version")
    assert reader.get("/service-worker.js").text != before


def test_the_manifest_has_what_installing_takes(reader):
    manifest = reader.read("/manifest.webmanifest", lang="da")
    assert (manifest["display"], manifest["start_url"]) == ("standalone", "/?lang=da")
    assert {"192x192", "512x512"} <= {icon["sizes"] for icon in manifest["icons"]}
    assert all(reader.get(icon["src"]).ok for icon in manifest["icons"])


def test_the_explanation_comes_when_the_server_answers_again(visit):
    visitor = visit()
    visitor.page.clock.install()
    with visitor.outage("**/v1/setup?*"):
        visitor("#notation").fill("5d10>=10")
        expect(visitor("#echo")).to_contain_text("5d10>=10")
        expect(visitor("#explanation")).to_be_empty()
    visitor.page.clock.fast_forward(5000)
    expect(visitor("#explanation")).to_contain_text("count those that show 10 or more")
