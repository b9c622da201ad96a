"""A point buys a bounded amount of work: at most five times a small roll's."""

import ipaddress
import itertools
import random
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pytest

from terning import dice
from terning.core.rate_limit import ROLL_BYTES_A_DAY, RateLimiter
from terning.errors import OverQuotaError
from terning.settings import Settings
from tests.support.app import App
from tests.support.client import Member, expect
from tests.support.events import Listener
from tests.support.outlets import TABLE_FORMATS
from tests.support.programs import eventually
from tests.support.two_step import commits, finish, new_seeds, send_seed
from tests.support.work import counting, fixed_dice

pytestmark = pytest.mark.slow

PLENTY = 10_000_000
# The roller's work that takes as long as a whole small roll, whose own two dice are next to none of it.
ROLLING = {"throws": 5_000, "passes": 60}
MANY_SIZES = "+".join(f"1d{9999 - step}" for step in range(71))
_ADDRESSES = ipaddress.ip_network("2001:db8::/32").subnets(new_prefix=64)


def random_setups(chance):
    endings = (
        "",
        "!",
        "!!",
        "!p",
        "!>=3",
        "!!>=3",
        "ro1",
        "rr<={most}",
        "ro<={most}",
        "kh1",
        "min{most}",
        ">=2f1",
        "u",
    )
    for _ in range(6):
        sides, count, terms = (
            chance.choice((6, 20, 100, 10_000)),
            chance.choice((2, 5)),
            chance.choice((1, 4, 20)),
        )
        ending = chance.choice(endings[: 4 if sides > 20 else 6] + endings[6:]).format(most=sides * 9 // 10)
        yield "+".join([f"{count}d{sides}{ending}"] * terms), chance.choice((1, 10, 100))


SETUPS = [
    ("1d10000rr<=9900", 30),
    ("+".join(["1d100!>=2"] * 5), 18),
    (MANY_SIZES, 1),
    ("1d6", 999),
    ("1d6", 1_500),
    ("999d10000min9999", 1),
    ("1000d10000kh500", 1),
    ("500d10000u", 3),
    ("1d10000u", 100),
    ("1d6" + "+1" * 200, 300),
    ("100d{0,0,1,1,1000000}", 9),
    ("alike(100d6)", 9),
    ("(1d100)d6", 9),
    ("{1d6,1d8}kh1+2>=5", 400),
    *random_setups(random.Random(12)),
]
HOLDABLE = sorted({notation for notation, _ in SETUPS if dice.parse(notation).holdable})


class Payer(Member):
    """A member at an address of its own, and so with a quota that nothing else has touched."""

    def __init__(self, member):
        super().__init__(member.url, member.token, member.room, member.id)
        self._address = str(next(_ADDRESSES)[1])

    def request(self, method, path, *, headers=None, **options):
        return super().request(
            method, path, headers={"X-Forwarded-For": self._address, **(headers or {})}, **options
        )

    def spent(self):
        """Asked afterwards, since a stream pays as it goes. The asking takes a point."""
        headers = (
            self.with_token(None)
            .request("GET", "/v1/log", headers={"X-Forwarded-For": self._address})
            .headers
        )
        return (
            int(re.search(r"q=(\d+)", headers["RateLimit-Policy"])[1])
            - 1
            - int(re.search(r"r=(\d+)", headers["RateLimit"])[1])
        )


class Ledger:
    """Fails a request that gets more work than it pays for."""

    def __init__(self, app):
        self.app = app
        owner = app.client.new_room()
        owner.roll(player="Red")
        with counting(app) as work:
            Payer(owner).roll(player="Red", key="k")
        assert min(work[measure] for measure in ("throws", "calls", "statements", "bytes")) > 0
        self._small_roll = {**work, **ROLLING, "locked passes": 0}

    def check(self, name, member, request):
        payer = Payer(member)
        with counting(self.app) as work:
            outcome = request(payer)
        assert getattr(outcome, "ok", True), outcome.text
        points = payer.spent()
        for measure, amount in work.items():
            if amount > 5 * self._small_roll[measure] * max(points, 1):
                pytest.fail(f"{name}: {amount:,} {measure} for {points} points")
        return outcome

    def check_reading(self, member, *addresses):
        for address in addresses:
            self.check(address, member, partial(Payer.get, path=address))

    def check_room(self, owner, entries):
        def listen(payer):
            with Listener(payer, owner.room, -1) as listener:
                return list(itertools.islice(listener, entries))

        parts = ("rolls?limit=1000", "rolls?format=csv", "rolls?status=open", "stats", "export", "players")
        self.check_reading(owner, f"/rooms/{owner.room}", *(f"{owner.path}/{part}" for part in parts))
        self.check("listening", owner, listen)


@pytest.fixture(scope="module")
def metered(tmp_path_factory):
    with App(tmp_path_factory.mktemp("metered"), rate_limit=PLENTY, trusted_proxies=1) as app:
        owner = app.start().client.new_room()
        for page in (owner.roll(player="Red")["url"], f"/rooms/{owner.room}"):
            assert owner.get(page).ok  # Templates and queries are compiled once, for all who come later.
        yield app


@pytest.fixture
def ledger(metered):
    with fixed_dice():
        yield Ledger(metered)


@pytest.fixture
def owner(metered):
    return metered.client.new_room()


def price(member, request):
    request(payer := Payer(member))
    return payer.spent()


@pytest.mark.parametrize(("notation", "rounds"), SETUPS, ids=lambda value: str(value)[:24])
def test_no_route_does_a_costly_rolls_work_cheaply(ledger, owner, notation, rounds):
    check, seeds = ledger.check, new_seeds(2)
    setup = {"notation": notation, "rounds": rounds, "player": "Red"}

    def in_two_steps(payer):
        opened = payer.roll(**setup, client_commits=commits(seeds))
        return [send_seed(payer, opened, seed) for seed in seeds][-1]

    roll = check("rolling", owner, lambda payer: payer.roll(**setup, key="roll", hidden=True))
    check("a replay", owner, lambda payer: payer.roll(**setup, key="roll", hidden=True))
    for name in ("revealing", "revealing again"):
        check(name, owner, lambda payer: payer.reveal(roll))
    for name in ("a batch", "a batch's replay"):
        check(
            name,
            owner,
            lambda payer: expect(payer.post(f"{owner.path}/batches", key="batch", rolls=[setup]), 201),
        )
    finished = check("two steps", owner, in_two_steps)
    check("finishing again", owner, lambda payer: finish(payer, finished, seeds))
    check("a seed again", owner, lambda payer: send_seed(payer, finished, seeds[0]))
    of_roll = f"/v1/rolls/{roll['id']}"
    if rounds > 1 or notation not in HOLDABLE:
        check("a refused reroll", owner, lambda payer: expect(payer.post(f"{of_roll}/reroll", hold=[0]), 422))
    tables = [f"{of_roll}/table?format={format}" for format in TABLE_FORMATS[1:4]]
    if sum(len(result["dice"]) for result in owner.read(of_roll)["results"]) <= 1000:
        tables.append(f"{of_roll}/marks")
    ledger.check_reading(owner, of_roll, f"{of_roll}/proof", f"/r/{roll['id']}", *tables)
    ledger.check_room(owner, entries=6)
    check("erasing a turn", owner, lambda payer: payer.erase(roll=roll["id"]))
    check("deleting", owner, lambda payer: payer.delete(owner.path))


@pytest.mark.parametrize("notation", HOLDABLE, ids=lambda notation: notation[:24])
def test_a_reroll_is_paid_for_however_many_dice_it_holds(ledger, owner, notation):
    roll, seeds = owner.roll(notation, player="Red"), new_seeds(2)
    all_but_one = range(dice.parse(notation).dice - 1)
    roll = ledger.check("holding none", owner, lambda payer: payer.reroll(roll))
    for name in ("holding all but one", "its replay"):
        again = ledger.check(name, owner, lambda payer: payer.reroll(roll, *all_but_one, key="k"))
    last = ledger.check(
        "in two steps",
        owner,
        lambda payer: finish(payer, payer.reroll(again, *all_but_one, client_commits=commits(seeds)), seeds),
    )
    assert (last["throw"], last["status"]) == (4, "done")


@pytest.mark.parametrize(
    ("notation", "rounds"),
    [("1d10000rr<=9900", 999), ("+".join(["1d100!>=2"] * 50), 18), (MANY_SIZES, 300), ("1000d10000", 100)],
    ids=["rerolls", "explosions", "sizes", "faces"],
)
def test_the_costliest_rolls_are_paid_for(ledger, owner, notation, rounds):
    ledger.check("rolling", owner, partial(Payer.roll, notation=notation, rounds=rounds, player="Red"))


def test_no_route_does_a_long_historys_work_cheaply(ledger, owner):
    check, longest = ledger.check, {"label": "🎲" * 200, "player": "🎲" * 80}
    faces = [f"{number:02}" + "🎲" * 22 for number in range(100)]
    check("long text", owner, lambda payer: payer.roll("1d100", faces=faces, **longest))
    for number in range(2):
        rolls = [{"notation": "3d6", "player": f"Player {n}", "ref": f"{number}.{n}"} for n in range(100)]
        for name in ("a batch", "its replay"):
            check(
                name, owner, partial(Payer.post, path=f"{owner.path}/batches", key=str(number), rolls=rolls)
            )
    turn = owner.roll("5d6", player="Red", hidden=True)
    for _ in range(60):
        turn = owner.reroll(turn)
    check("a long turn's reroll", owner, lambda payer: payer.reroll(turn))
    check("a long turn's reveal", owner, lambda payer: payer.reveal(turn))
    ledger.check_room(owner, entries=320)
    ledger.check_reading(owner, "/v1/log/entries?limit=1000")
    check("a long turn's erasure", owner, lambda payer: payer.erase(roll=turn["id"]))
    check("erasing a name", owner, lambda payer: payer.erase(player="Player 7"))
    check("erasing all", owner, lambda payer: payer.erase(all_text=True))
    check("deleting", owner, lambda payer: payer.delete(owner.path))


def test_a_small_roll_does_not_rewrite_what_a_large_one_counted(ledger, owner):
    owner.roll(MANY_SIZES, rounds=10_000, player="Red")
    for notation in (MANY_SIZES, "1d9999"):
        ledger.check(notation[:13], owner, partial(Payer.roll, notation=notation, player="Red"))


def test_a_history_of_many_rounds_is_paid_for_by_the_row(ledger, owner):
    owner.batch(*[{"notation": "1d6", "rounds": 10_000}] * 4)
    ledger.check_reading(owner, f"{owner.path}/rolls?format=csv")


@pytest.mark.parametrize(
    ("setup", "points"),
    [
        *(
            ({"notation": text}, 1)
            for text in ("2d6", "1d20+5 # dex save", "4d6kh3", "10d10!>=8", "8d6ro1+2d8+1d4", "4dF")
        ),
        ({"notation": "4d6kh3", "rounds": 6, "player": "Red", "label": "x" * 200}, 1),
        ({"notation": "2d6", "rounds": 100}, 1),
        ({"notation": "100d6"}, 1),
        ({"notation": "2d6", "rounds": 1_000}, 3),
        ({"notation": "2d6", "rounds": 10_000}, 21),
    ],
)
def test_an_ordinary_roll_costs_a_point_and_one_for_each_thousand_dice(owner, setup, points):
    assert 0 < price(owner, lambda payer: payer.roll(**setup)) <= points


def test_a_pupils_lesson_costs_44_points(owner):
    def lesson(pupil):
        roll = pupil.roll("2d6", rounds=10_000)
        for address in (
            roll["url"],
            *(f"/v1/rolls/{roll['id']}/{part}" for part in ("table", "frequencies")),
        ):
            assert pupil.get(address).ok

    assert price(owner, lesson) == 21 + 1 + 21 + 1


def test_a_small_replay_is_free_and_a_large_one_is_thrown_once_and_paid_for(metered, owner):
    small, large = partial(Payer.roll, key="small"), partial(Payer.roll, rounds=10_000, key="large")
    assert [price(owner, small) for _ in range(2)] == [1, 0]
    first = price(owner, large)
    with counting(metered) as work:
        assert first / 2 <= price(owner, large) <= first
    assert work["throws"] == 20_000


def test_over_quota_nothing_large_is_thrown(make_app):
    app = make_app(rate_limit=100, trusted_proxies=1).start()
    owner = app.client.new_room()
    request = {"key": "k", "notation": "100d6", "rounds": 1_000}
    roll, payer = Payer(owner).roll(**request), Payer(owner)
    payer.roll("100d6", rounds=1_000)
    with counting(app) as work:
        expect(payer.post(f"{owner.path}/rolls", **request), 429)
        expect(payer.post(f"/v1/rolls/{roll['id']}/reveal"), 429)
    assert work["throws"] == 0


def test_refusals_and_bad_tokens_cost_a_point(owner):
    owner.roll(key="k", ref="taken")
    path, impostor = f"{owner.path}/rolls", Member(owner.url, "owner_wrong", owner.room)
    refusals = {
        "not JSON": (owner, partial(Payer.request, method="POST", path=path, data="{")),
        "bad notation": (owner, partial(Payer.post, path=path, notation="2d6+")),
        "key reused": (owner, partial(Payer.post, path=path, key="k", notation="3d6")),
        "ref taken": (owner, partial(Payer.post, path=path, notation="2d6", ref="taken")),
        "bad token": (impostor, partial(Payer.post, path=path, notation="2d6")),
        "bad token on a GET": (impostor, partial(Payer.get, path=path)),
    }
    assert {name: price(*refusal) for name, refusal in refusals.items()} == dict.fromkeys(refusals, 1)


def test_a_refusal_pays_for_the_work_before_it(ledger, owner):
    owner.roll(key="k", ref="taken")
    costly, path = {"notation": "1d10000rr<=9900", "rounds": 999}, f"{owner.path}/rolls"
    distinct = [{"notation": "+".join(f"1d{9000 - n - step}" for step in range(71))} for n in range(99)]
    for name, status, request in (
        ("key reused", 422, partial(Payer.post, path=path, key="k", **costly)),
        ("ref taken", 409, partial(Payer.post, path=path, ref="taken", **costly)),
        ("bad last roll", 422, partial(Payer.post, path=f"{owner.path}/batches", rolls=[*distinct, {}])),
    ):
        ledger.check(
            name, owner, lambda payer, status=status, request=request: expect(request(payer), status)
        )


def test_a_two_step_roll_is_charged_when_it_opens_and_no_quota_strands_it(make_app):
    app = make_app(rate_limit=30, trusted_proxies=1).start()
    payer, seeds = Payer(app.client.new_room()), new_seeds()
    large = {"notation": "2d6", "rounds": 10_000, "client_commits": commits(seeds)}
    opened = payer.roll(**large)
    expect(payer.post(f"{payer.path}/rolls", **large), 429)
    small = payer.roll(client_commits=commits(seeds))
    while payer.get("/v1/log").ok:
        pass
    assert [finish(payer, opened, seeds)["status"], send_seed(payer, small, seeds[0])["status"]] == [
        "done"
    ] * 2


def test_no_price_tells_a_stranger_how_large_a_hidden_roll_is(metered):
    def prices(**setup):
        owner = metered.client.new_room()
        owner.batch(*[{**setup, "hidden": True}] * 8)

        def listen(payer):
            with Listener(payer, owner.room, -1) as listener:
                return list(itertools.islice(listener, 8))

        parts = ("rolls", "rolls?format=csv", "rolls?player=Red", "export", "stats", "stats?unnamed=true")
        paths = [f"/rooms/{owner.room}", *(f"{owner.path}/{part}" for part in parts)]
        requests = [listen, *(partial(Payer.get, path=path) for path in paths)]
        return [price(Member(owner.url, None, owner.room), request) for request in requests]

    small = prices(notation="1d6")
    assert prices(notation="1d6", rounds=10_000) == prices(notation="1000d100rr<=99") == small


def test_no_price_of_statistics_tells_a_stranger_a_hidden_name(owner):
    for _ in range(12):
        owner.batch(*[{"notation": "1d6", "player": "Boss", "hidden": True}] * 100)
    stranger = Member(owner.url, None, owner.room)
    asking = (
        partial(Payer.get, path=f"{owner.path}/stats", player=name, players=True)
        for name in ("Nobody", "Boss", "Boss", "Another")
    )
    assert len({price(stranger, request) for request in asking}) == 1


def test_a_listener_pays_for_every_event_however_few_come_at_a_time(owner):
    def listen(payer):
        with Listener(payer, owner.room) as listener:
            for _ in range(61):
                owner.roll()
                next(listener)

    assert price(owner, listen) == 1 + 3


def test_a_replayed_erasure_pays_for_searching_the_room_as_it_has_grown(owner):
    owner.roll(player="Red")
    erase = partial(Payer.post, path=f"{owner.path}/erase", key="k", player="Red")
    first = price(owner, erase)
    for _ in range(10):
        owner.batch(*[{"notation": "1d6", "label": "for Red"}] * 100)
    assert price(owner, erase) >= first + 4


def test_an_address_adds_a_bounded_amount_a_day_and_can_still_finish_and_erase(make_app, monkeypatch):
    monkeypatch.setattr("terning.core.rate_limit.ROLL_BYTES_A_DAY", 10_000)
    monkeypatch.setattr("terning.core.rate_limit.OTHER_WRITES_A_DAY", 2)
    app = make_app(rate_limit="on", trusted_proxies=1).start()
    owner, seeds = app.client.new_room(), new_seeds()
    payer = Payer(owner)
    first, opened = payer.roll(key="k", player="Red"), payer.roll(client_commits=commits(seeds))
    responses = [payer.post(f"{owner.path}/rolls", notation="2d6") for _ in range(8)]
    assert [response.status_code for response in responses] == [201] * 5 + [429] * 3
    assert int(responses[-1].headers["Retry-After"]) > 80_000
    assert payer.roll(key="k", player="Red")["id"] == first["id"]
    payer.erase(player="Red")
    assert [payer.post("/v1/rooms").status_code for _ in range(2)] == [201, 429]
    assert finish(payer, opened, seeds)["status"] == "done"
    assert Payer(owner).roll()["seq"] == 8


def test_workers_split_the_days_disk_and_a_site_key_has_no_such_limit(monkeypatch):
    monkeypatch.setenv("TERNING_RATE_LIMIT", "on")
    limiter = RateLimiter(Settings.from_environment(), workers=4)
    limiter.meter("site", is_site=True).charge_disk(10 * ROLL_BYTES_A_DAY)
    limiter.meter("address").charge_disk(ROLL_BYTES_A_DAY // 4)
    with pytest.raises(OverQuotaError):
        limiter.meter("address").charge_disk(1)


def test_a_worker_stays_under_250_megabytes(make_node):
    node = make_node().start(workers=1)
    owner, (worker,) = node.client.new_room(), eventually(node.workers, "the worker")
    owner.batch(*[{"notation": "1d10000rr<=9900", "rounds": 999}] * 20)
    with ExitStack() as stack:
        listeners = [stack.enter_context(Listener(owner, owner.room, -1)) for _ in range(20)]
        assert [next(listener)[1]["seq"] for listener in listeners] == [1] * 20

    def roll(_):
        return owner.post(f"{owner.path}/rolls", notation="2d10000rr<=9900", rounds=9_999).status_code

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(roll, range(4))) - {503} == {201}
    changing_most_dice = {"notation": "100d10000!p>=5101max90kl1", "rounds": 499}
    assert owner.post(f"{owner.path}/batches", rolls=[changing_most_dice] * 20).status_code == 201
    peak = re.search(r"VmHWM:\s+(\d+) kB", Path(f"/proc/{worker}/status").read_text())
    assert int(peak[1]) < 250_000


def test_bands_cost_their_names_and_any_counting_and_a_replay_counts_nothing(metered, ledger):
    owner = metered.client.new_room()

    def points(request, **fields):
        payer = Payer(owner)
        request(payer, **fields)
        return payer.spent()

    d66 = [f"{tens}1..{tens}6:Row" for tens in range(1, 7)]
    assert (
        points(Payer.roll, bands=["..6:Miss", "7..:Hit"])
        == points(Payer.roll, notation="10*d6+d6", bands=d66)
        == 1
    )
    costly = {"notation": "2*100d100", "bands": ["..1000:a", "1002..:b"], "key": "counted"}
    assert points(Payer.roll, **costly) > 10
    metered._flask.extensions["odds"].results.clear()
    assert points(Payer.roll, **costly) == 0

    long = [f"{total}:{'🎲' * 80}" for total in (1, 2)]
    for rounds in (1_000, 10_000):
        roll = partial(Payer.roll, notation="1d2", rounds=rounds)
        assert points(roll, bands=long) >= points(roll) + rounds * 320 // 50_000
    banded, plain = (partial(Payer.get, path=f"/v1/rolls/{roll['id']}") for roll in owner.history()[-2:])
    assert points(banded) >= points(plain) + 64
    ledger.check_reading(owner, f"{owner.path}/rolls", f"{owner.path}/rolls?format=csv")
