"""Short games that leave an entry of every kind that a request can make, with every field."""

from types import SimpleNamespace

from tests.support.client import Member, expect
from tests.support.two_step import commits, finish, new_seeds, send_seed, void


def play(node):
    site = node.new_site("Yatzy site")
    owner, seeds = site.new_room(name="Fredag på loftet"), new_seeds(2)
    red, gone = owner.new_player("Rød"), owner.new_player("Gone")
    first = expect(red.post(f"{red.path}/rolls", key="turn 1", notation="5d6 # turn 1", max_throws=3), 201)
    finish(red, red.reroll(first, 0, 2, client_commits=commits(seeds)), seeds)
    owner.post(f"/v1/rolls/{owner.roll('4d6rr1!!kh3+2', hidden=True)['id']}/reveal")
    red.roll("1d20+5 # dex save", hidden=True)
    owner.roll("2d6", rounds=600)
    gone.roll("4dF", label="erased")
    owner.post(f"{owner.path}/erase", player="Gone")
    open_seeds = new_seeds()
    opened = red.roll("2d6", client_commits=commits(open_seeds))
    site.roll("d%")
    return SimpleNamespace(
        site=site,
        owner=owner,
        red=red,
        gone=gone,
        first=first,
        opened=opened,
        seeds=open_seeds,
        league=_play_league(node),
    )


def _play_league(node):
    """A closed room and a deleted one, whose site key and owner's token have been replaced."""
    old_site = node.new_site("League")
    old_owner, seeds = old_site.new_room(ref="match-1"), new_seeds(3)
    blue = old_owner.new_player("Blå", may_set_ref=True)
    batch = [
        {"notation": "5d6", "ref": "turn-1", "max_throws": 3, "private": True},
        {"count": 3, "faces": ["Skull", "Shield, round", "Skull"], "ref": "turn-2", "max_throws": 2},
        {"notation": "3d52u + (6d10>=7ds10)"},
        {"notation": "2d6", "private": True, "client_commits": commits(seeds[:2])},
    ]
    private, named, _, two_step = expect(blue.post(f"{blue.path}/batches", key="battle", rolls=batch), 201)[
        "data"
    ]
    blue.reroll(private, 0, ref="turn-1b")
    blue.reveal(private)
    for seed in seeds[:2]:
        send_seed(blue, two_step, seed)
    blue.reroll(named, 1)
    blue.roll("1d2", faces=["erased", "too"], ref="turn-3")
    old_owner.erase(roll=blue.history(ref="turn-3")[0]["id"])
    void(blue, blue.roll("2d6", ref="turn-4", private=True, client_commits=commits(new_seeds())))
    blue.roll("2d6", ref="turn-4")
    waiting = send_seed(blue, old_owner.roll("1d20", client_commits=commits(seeds[1:])), seeds[1])
    old_owner.close()

    deleted = old_site.new_room(name="Abandoned", ref="match-2")
    deleted.batch({"notation": "2d6", "player": "Left"}, {"sides": 6, "client_commits": commits(seeds)})
    void(deleted, deleted.roll(client_commits=commits(new_seeds())))
    deleted.delete(deleted.path)
    token = expect(old_owner.post(f"{old_owner.path}/owner-token"), 201)["owner_token"]
    site = old_site.with_token(node.run("keys", "rotate", old_site.token).stdout.strip())
    return SimpleNamespace(
        site=site,
        owner=Member(node.url, token, blue.room),
        blue=blue,
        batch=batch,
        waiting=waiting,
        last_seed=seeds[2],
        deleted=deleted,
        replaced=[old_site, old_owner],
    )
