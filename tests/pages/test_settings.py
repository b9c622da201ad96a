"""The pages on servers that are not set up the default way."""

from playwright.sync_api import expect

from tests.support.programs import free_port


def test_everything_stays_under_a_path_prefix(visit, make_node):
    port = free_port()
    public_url = f"http://127.0.0.1:{port}/dice"
    make_node(public_url=public_url).start(workers=1, port=port)
    visitor = visit(public_url)

    def assert_links_stay():
        links = visitor("a[href]").evaluate_all("links => links.map(link => link.href)")
        assert [link for link in links if not link.startswith(public_url)] == []

    visitor.roll()
    assert_links_stay()
    visitor("#share").click()
    expect(visitor("#share-link")).to_have_value(f"{public_url}/?notation=2d6")
    visitor("#qr img").evaluate("image => image.decode()")
    visitor.page.keyboard.press("Escape")
    visitor("#mark-link a").click()
    expect(visitor("#place")).to_have_text("Roll 1")
    assert_links_stay()
    visitor(".facts a").click()
    visitor.roll()
    expect(visitor("#feed li")).to_have_count(2)
    expect(visitor("#live")).to_have_text("Live")
    assert_links_stay()
    assert [request.url for request in visitor.requests if not request.url.startswith(public_url)] == []


def test_a_server_that_takes_keys_says_so_and_makes_a_room_for_one(visit, make_node):
    node = make_node(access="keys").start(workers=1)
    visitor = visit(node.url, refused=[401])
    expect(visitor("#promise")).to_contain_text("only in rooms made with a site key")
    visitor("#roll").click()
    expect(visitor("#problem")).to_contain_text("only in rooms made with a site key")
    visitor("#on-device").check()
    visitor.roll("device")

    visitor.go(f"{node.url}/rooms/lobby")
    expect(visitor("#live")).to_have_text("Live")
    expect(visitor("#roller")).to_be_hidden()

    visitor.go(f"{node.url}/rooms")("#make-room button").click()
    expect(visitor("#make-problem")).to_have_text("That takes a valid site key.")
    visitor("#site-key").fill(node.run("keys", "create", "school").stdout.strip())
    visitor("#make-room button").click()
    expect(visitor("#role")).to_have_text("You are the game master.")
    visitor.roll()


def test_a_visitor_past_the_rate_limit_gets_a_page(make_app):
    client = make_app(rate_limit="3").start().client
    last = [client.get("/rooms/lobby") for _ in range(8)][-1]
    assert last.status_code == 429
    assert int(last.headers["Retry-After"]) > 0
    assert "<h1>A little too fast</h1>" in last.text
