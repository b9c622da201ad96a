"""Neither client gives up its seed when it should not, or returns dice that it has not checked."""

from copy import deepcopy
from dataclasses import replace

import pytest

from terning.client import ApiError, CheckError, LaterFormatError, commit_to, new_seed
from terning.tlog.merkle import leaf_hash
from terning.tlog.notes import SigningKey, note_text
from tests.clients.liar import Answer, Liar, answers, asks, edit_body, finishing, opening, with_line

TURN = {"notation": "5d6", "max_throws": 3, "label": "Yatzy", "player": "Red", "ref": "turn-1"}
FACES = {"faces": ["Heads", "Tails"], "count": 1}
BANDS = [{"max": 3, "name": "Miss"}, {"min": 4, "name": "Hit"}]
NO_KEY = {"Idempotency-Key": None}


def signs(**fields):
    """Another first body, shown and signed throughout."""

    def forge(liar, roll):
        edit_body(roll["records"][0], **fields)
        return liar.sign_again(roll | {name: value for name, value in fields.items() if name != "held"})

    return answers(forge)


def another_room(liar, request):
    other = liar.node.client.new_room()
    return Answer(other.roll(**request.body))


def one_more_commit(liar, request):
    return asks(client_commits=[*request.body["client_commits"], commit_to(new_seed())])(liar, request)


def shown_as_asked(liar, request):
    return Answer(asks(max_throws=9)(liar, request).body | {"max_throws": 3})


def later_format(liar, roll):
    last = roll["records"][-1:]
    liar.sign_again({"records": last}, edit=lambda entry: "terning-entry/v99\n" + entry.partition("\n")[2])
    return roll


def a_strangers_key(liar, roll):
    return liar.sign_again(roll, key=SigningKey.generate(liar.signing_key.verifier.name))


def withheld(liar, request):
    hidden = asks(hidden=True)(liar, request).body
    return Answer(liar.node.client.read(f"/v1/rolls/{hidden['id']}"))


def other_held_dice(liar, request):
    """The right positions, with the faces that the server likes."""
    roll = liar.honestly(request).body
    faces = liar.node.client.read(f"/v1/rolls/{roll['parent']}")["results"][0]["dice"]
    edit_body(roll["records"][0], held=[[position, faces[position] % 6 + 1] for position in roll["held"]])
    return Answer(liar.sign_again(roll))


def in_the_last_roll(**fields):
    def lie(liar, request):
        *rest, last = request.body["rolls"]
        return asks(rolls=[*rest, last | fields])(liar, request)

    return lie


def with_a_roll_between(liar, request):
    path = request.path.replace("/batches", "/rolls")
    first, _, last = (
        liar.honestly(replace(request, path=path, body=body, headers=request.headers | NO_KEY)).body
        for body in (request.body["rolls"][0], {"notation": "1d6"}, request.body["rolls"][1])
    )
    return Answer({"data": [first, last]})


def roll(dice, table):
    return dice.roll(table.room, **TURN)


def roll_faces(dice, table):
    return dice.roll(table.room, **FACES)


def roll_bands(dice, table):
    return dice.roll(table.room, sides=6, bands=BANDS)


def roll_hidden(dice, table):
    return dice.roll(table.room, hidden=True, **TURN)


def reroll(dice, table):
    return dice.reroll(table.roll(**TURN), hold=[0, 2])


def batch(dice, table):
    return dice.batch(table.room, [{"notation": "1d20"}, {"notation": "2d6"}])


def ticket(dice, table):
    return dice.ticket(table.room, **TURN)


FALSE_OPENINGS = {
    "other dice": (roll, asks(notation="5d8")),
    "more rounds": (roll, asks(rounds=2)),
    "more throws": (roll, asks(max_throws=4)),
    "another label": (roll, asks(label="Practice")),
    "a label of its own": (roll_faces, asks(label="Practice")),
    "another player": (roll, asks(player="Blue")),
    "another ref": (roll, asks(ref="turn-2")),
    "no ref": (roll, asks(ref=None)),
    "hidden": (roll, asks(hidden=True)),
    "not hidden": (roll_hidden, asks(hidden=False)),
    "other faces": (roll_faces, asks(faces=["Tails", "Heads"])),
    "a band that has moved": (roll_bands, asks(bands=["..4:Miss", "5..:Hit"])),
    "bands with other names": (roll_bands, asks(bands=["..3:Hit", "4..:Miss"])),
    "no bands": (roll_bands, asks(bands=None)),
    "bands of its own": (roll, asks(bands=BANDS)),
    "another room": (roll, another_room),
    "another commit": (roll, asks(client_commits=[commit_to(new_seed())])),
    "one more commit": (roll, one_more_commit),
    "one step": (roll, asks(client_commits=None)),
    "signed otherwise than shown": (roll, shown_as_asked),
    "a stub": (roll, withheld),
    "a stranger's key": (roll, answers(a_strangers_key)),
    "no roll at all": (roll, answers(lambda liar, roll: {"id": roll["id"]})),
    "other holds": (reroll, asks(hold=[1])),
    "other held dice": (reroll, other_held_dice),
    "another parent": (reroll, signs(parent="A" * 22)),
    "a later throw": (reroll, signs(throw=3)),
    "other dice in a batch": (batch, in_the_last_roll(notation="2d8")),
    "half a batch": (batch, answers(lambda liar, page: {"data": page["data"][:1]})),
    "a batch in reverse": (batch, answers(lambda liar, page: {"data": page["data"][::-1]})),
    "a batch with a roll between": (batch, with_a_roll_between),
    "a ticket for other dice": (ticket, asks(notation="5d8")),
}


@pytest.mark.parametrize(("call", "lie"), FALSE_OPENINGS.values(), ids=FALSE_OPENINGS)
def test_a_false_opening_gets_no_seed(connect, liar, table, call, lie):
    liar.behaviour = opening(lie)
    with pytest.raises(CheckError):
        call(connect(), table)
    assert [request.opens for request in liar.requests if request.method == "POST"] == [True]


@pytest.mark.parametrize("call", [roll, roll_faces, roll_hidden, reroll, batch, ticket])
def test_the_same_calls_pass_when_all_is_signed_again_unchanged(connect, liar, table, call):
    """Or the lies would be caught for how they were forged, and not for what they say."""

    def forge(liar, answer):
        for one in answer.get("data", [answer]):
            edit_body(one["records"][0])
            liar.sign_again(one)
        return answer

    liar.behaviour = opening(answers(forge))
    assert call(connect(), table)


def test_a_later_format_gets_no_seed(connect, liar, table):
    liar.behaviour = opening(answers(later_format))
    with pytest.raises(LaterFormatError):
        roll(connect(), table)
    assert not any(request.gives_seed for request in liar.requests)


def better_dice(liar, roll):
    result = roll["results"][0]
    return roll | {"results": [result | {"dice": [die % 6 + 1 for die in result["dice"]]}]}


def a_second_roll(liar, request):
    """Knowing the seed, the server opens another roll with its commit, and finishes that one."""
    first = next(request for request in liar.requests if request.opens)
    again = replace(first.asking(ref=None), headers=first.headers | NO_KEY)
    return liar.honestly(replace(request, path=f"/v1/rolls/{liar.honestly(again).body['id']}/finish"))


def still_open(liar, request):
    return liar.honestly(replace(request, method="GET", path=request.path.rpartition("/")[0], body=None))


FALSE_FINISHES = {
    "other dice": (answers(better_dice), CheckError),
    "a new seed": (
        answers(lambda liar, roll: liar.throw_with(roll, bytes(32), commit_too=False)),
        CheckError,
    ),
    "a second open": (
        answers(lambda liar, roll: liar.throw_with(roll, bytes(32), commit_too=True)),
        CheckError,
    ),
    "a second roll": (a_second_roll, CheckError),
    "still open": (still_open, CheckError),
    "no dice": (answers(lambda liar, roll: roll | {"results": None, "omitted": "size"}), CheckError),
    "a later format": (answers(later_format), LaterFormatError),
    "no such roll": (lambda liar, request: Answer({"detail": "Roll again."}, 404), ApiError),
}


@pytest.mark.parametrize(("lie", "error"), FALSE_FINISHES.values(), ids=FALSE_FINISHES)
def test_a_false_finish_gives_no_dice_and_no_second_opening(connect, liar, table, lie, error):
    liar.behaviour = finishing(lie)
    with pytest.raises(error):
        roll(connect(), table)
    assert [request.opens for request in liar.requests if request.method == "POST"] == [True, False]


def test_a_saved_pledge_takes_no_second_open_in_a_client_that_remembers_nothing(connect, liar, table):
    seed = new_seed()
    opened = table.roll("5d6", client_commits=[commit_to(seed)])
    pledge = connect().pledge(opened["id"], seed=seed, room=table.room, notation="5d6")
    liar.behaviour = answers(lambda liar, roll: liar.throw_with(roll, bytes(32), commit_too=True))
    for step in ("finish", "send_seed", "result"):
        with pytest.raises(CheckError):
            getattr(connect(), step)(pledge)
    assert connect().get_roll(opened["id"])["status"] == "done"  # With no pledge, the forgery holds.


def test_a_seed_is_pledged_to_one_open_roll(connect, table):
    dice, seed = connect(), new_seed()
    agreed = {"seed": seed, "room": table.room, "notation": "2d6"}
    first, second = (table.roll(client_commits=[commit_to(seed), commit_to(new_seed())]) for _ in range(2))
    dice.send_seed(dice.pledge(first, **agreed))
    assert dice.pledge(first["id"], **agreed)["roll"]["waiting_for"] == [1]
    with pytest.raises(CheckError):
        dice.pledge(second, **agreed)


@pytest.mark.parametrize("other", [{"notation": "2d8"}, {"room": "lobby"}, {"ref": "x"}, {"seed": "0" * 64}])
def test_a_party_pledges_only_what_it_agreed_to(connect, table, other, fails_check):
    seed = new_seed()
    opened = table.roll("2d6", client_commits=[commit_to(seed)])
    with fails_check("pledge"):
        connect().pledge(opened, **{"seed": seed, "room": table.room, "notation": "2d6"} | other)


@pytest.mark.parametrize("hidden", [False, True])
def test_a_reroll_holds_the_dice_that_the_caller_saw(connect, liar, table, hidden):
    parent = connect().roll(table.room, notation="20d6", hidden=hidden)
    swapped = liar.throw_with(deepcopy(parent), bytes(32), commit_too=True)

    def with_another_parent(liar, request):
        if request.path.endswith(parent["id"]):
            return Answer(swapped)
        roll = liar.honestly(request).body
        edit_body(roll["records"][0], held=list(enumerate(swapped["results"][0]["dice"][:19])))
        leaf = leaf_hash(note_text(swapped["records"][1]["receipt"])).hex()
        prev = leaf if any(request.method == "GET" for request in liar.requests) else None
        return Answer(
            liar.sign_again(roll, edit=lambda entry: with_line(entry, "prev", prev) if prev else entry)
        )

    liar.reset()
    liar.behaviour = with_another_parent
    with pytest.raises(CheckError):
        connect().reroll(parent, hold=list(range(19)))
    assert not any(request.gives_seed for request in liar.requests)


def test_what_is_read_is_checked_too(connect, liar, table):
    first, second = table.roll(), table.roll()
    liar.behaviour = answers(lambda liar, page: page | {"data": [better_dice(liar, page["data"][0])]})
    with pytest.raises(CheckError):
        list(connect().history(table.room))
    liar.behaviour = lambda liar, request: Answer(second)
    with pytest.raises(CheckError):
        connect().get_roll(first["id"])
    liar.behaviour = lambda liar, request: (
        Answer(second) if "/proof" in request.path else liar.honestly(request)
    )
    with pytest.raises(CheckError, match="no checkpoint"):
        connect().proof(second["id"])
    change = {"type": "roll.created", "room": table.room, "data": better_dice(liar, first)}
    liar.behaviour = lambda liar, request: Answer({"data": [change]})
    with pytest.raises(CheckError):
        connect(patience=0).changes()


@pytest.mark.parametrize(("order", "left_out"), [("desc", 2), ("asc", 2), ("asc", 1)])
def test_a_history_leaves_no_roll_out(connect, liar, table, order, left_out):
    for player in ("Red", "Blue", "Red"):
        table.roll(player=player)
    assert len(list(connect().history(table.room, order=order, player="Red"))) == 2

    def without_one(liar, page):
        return page | {"data": [roll for roll in page["data"] if roll["seq"] != left_out]}

    liar.behaviour = lambda liar, request: (
        answers(without_one)(liar, request) if "/rolls" in request.path else liar.honestly(request)
    )
    with pytest.raises(CheckError):
        list(connect().history(table.room, order=order))


def test_history_with_a_roll_left_out_is_refused_and_next_leads_nowhere_else(
    connect, liar, table, fails_check
):
    for _ in range(3):
        table.roll()

    def skip_one(liar, request):
        page = liar.honestly(request).body
        return Answer(page | {"next": f"{liar.url}/elsewhere?order=asc&after=2"})

    liar.behaviour = skip_one
    with fails_check("chain", match="number 3|roll 2"):
        list(connect().history(table.room, order="asc", limit=1))
    assert not any("elsewhere" in request.path for request in liar.requests)


@pytest.mark.parametrize("event", ["id: 1\ndata: {\n\n", "id: 1\ndata: null\n\n", "id: x\n\n"])
def test_a_garbled_event_is_refused(connect, liar, table, event):
    stream = Answer(event.encode(), headers={"Content-Type": "text/event-stream"})
    liar.behaviour = lambda liar, request: stream if len(liar.requests) == 1 else Answer({}, 404)
    with pytest.raises(CheckError):
        next(connect().events(table.room))


def test_a_saved_ticket_is_thrown_only_as_it_was_opened(connect, liar, table):
    made = ticket(connect(), table)
    lie = signs(max_throws=9)
    liar.behaviour = lambda liar, request: (lie if "/rolls/" in request.path else Liar.honestly)(
        liar, request
    )
    with pytest.raises(CheckError):
        connect().throw_ticket(made)


def test_an_old_roll_does_not_pass_for_a_new_opening(connect, liar, table):
    dice, asked = connect(), {"notation": "2d6", "client_commits": [commit_to(new_seed())]}
    first = dice.open(table.room, idempotency_key="turn-1", **asked)
    assert dice.open(table.room, idempotency_key="turn-1", **asked) == first
    liar.behaviour = opening(lambda liar, request: Answer(first))
    with pytest.raises(CheckError):
        dice.open(table.room, **asked)


def test_a_webhook_may_leave_the_dice_out_but_a_read_of_that_roll_may_not(connect, liar, table, fails_check):
    dice, seed = connect(), new_seed()
    opened = dice.open(table.room, notation="2d6", client_commits=[commit_to(seed)])
    pledge = dice.pledge(opened, seed=seed, room=table.room, notation="2d6")
    whole = dice.finish(pledge)
    delivered = whole | {"results": None, "omitted": "size", "share_url": None, "notices": None}
    assert dice.get_roll(dice.check(delivered)["id"]) == whole
    liar.behaviour = lambda liar, request: Answer(delivered)
    for read in (lambda: dice.get_roll(whole["id"]), lambda: dice.result(pledge)):
        with fails_check("shown", match="dice out"):
            read()
