"""A server in miniature that signs whatever it is told to, for evidence that is honest or not.

It builds bodies and JSON by itself, so that the verifier is not tested against the server's own code.
"""

import hashlib
import io
import json
from base64 import b64encode, urlsafe_b64encode
from collections import defaultdict
from dataclasses import dataclass, field, replace

from terning import dice
from terning.records.entries import NO_ENTRY, Kind, Seal, room_hash, text_hash
from terning.records.strict_json import read_values
from terning.tlog import merkle
from terning.tlog.notes import Checkpoint, SigningKey
from terning.verify.files import check_evidence

SIGNER = SigningKey("dice.example", bytes(range(32)))
KEY = SIGNER.verifier
TIME = "2026-01-05T18:30:12.345Z"
ROOM = "kitchen-table"
VERSION_1 = {"ref": None}
VERSION_3 = {"version": 3}
MOVE = [{"max": 6, "name": "Miss"}, {"min": 10, "name": "Hit: 🎯"}, {"min": 7, "max": 9, "name": "Partial"}]
INHERITED = ("by", "notation", "rounds", "max_throws")


def compact(value):
    return json.dumps(value, separators=(",", ":"))


def as_file(evidence):
    """A roll or a proof is one value; an export is a list of lines."""
    return "".join(compact(line) + "\n" for line in (evidence if isinstance(evidence, list) else [evidence]))


def checked(evidence, since=None):
    """Check evidence as a file. Raises `AuditError`, or returns what was pinned down."""
    return check_evidence(KEY, read_values(io.StringIO(as_file(evidence))), since and checked(since))


def findings(evidence):
    return checked(evidence).findings


def gaps(evidence):
    """The gaps that set this evidence apart from any other of its kind."""
    usual = {
        "one_step",
        "inclusion",
        "other_tries",
        "unsigned_fields",
        "open_end",
        "other_histories",
        "identity",
    }
    return {gap.code: gap.seqs for gap in checked(evidence).report().gaps if gap.code not in usual}


def said(evidence, since=None):
    return " ".join(checked(evidence, since).report().render().split())


def ref_line(room, ref):
    return hashlib.sha256(f"terning/v2 ref{room}\n{ref}".encode()).hexdigest()


def if_set(**fields):
    return {name: value for name, value in fields.items() if value}


def commit(party, seed):
    return hashlib.sha256(f"terning/v1 {party}".encode() + seed).hexdigest()


def band_of(bands, total):
    return next(
        (band["name"] for band in bands if band.get("min", total) <= total <= band.get("max", total)), None
    )


@dataclass
class Made:
    room: str
    seq: int
    settings: dict
    player: str | None
    label: str | None
    server_seed: bytes
    client_seeds: list
    hidden: bool
    thrown: dice.Roll | None = None
    erased: bool = False
    voided: bool = False
    faces: list | None = None
    bands: list | None = None
    seeds_logged: list = field(default_factory=list)
    seed_indexes: list = field(default_factory=list)
    indexes: list = field(default_factory=list)


class Forger:
    """Each method takes `body`, `entry` or `seal`: fields to sign in place of the true ones.

    An entry's `version` and `ref` are lines like the others, and a `ref` of None is left out, which
    makes it version 1.
    """

    def __init__(self, every_entry=None):
        self.every_entry = every_entry or {}
        self.records, self.rolls_by_index, self.nodes = [], [], []
        self.edge = merkle.Edge()
        self.heads = defaultdict(lambda: NO_ENTRY)
        self.indexes = defaultdict(list)
        self.last_seq = defaultdict(int)
        self.restores = 0
        self.drawn = 0

    def random(self):
        self.drawn += 1
        return hashlib.sha256(str(self.drawn).encode()).digest()

    def log(self, room, kind, fields, made=None, text=None, body=None, entry=None):
        encoded = body if isinstance(body, str) else compact(fields | (body or {}))
        hidden = bool(made and made.hidden)
        seq = made.seq if made else 0
        index = len(self.records)
        lines = {
            "log": KEY.name,
            "index": index,
            "room": room_hash(room),
            "kind": kind,
            "hidden": hidden,
            "seq": seq,
            "prev": self.heads[room],
            "body": text_hash(encoded),
            "ref": ref_line(room, fields["ref"]) if "ref" in fields else NO_ENTRY,
        }
        lines |= self.every_entry | (entry or {})
        version = lines.pop("version", 2 if lines["ref"] else 1)
        lines["hidden"] = int(lines["hidden"])
        signed = f"terning-entry/v{version}\n" + "".join(
            f"{name} {value}\n" for name, value in lines.items() if value is not None
        )
        self.heads[room] = merkle.leaf_hash(signed).hex()
        self.nodes.append(self.edge.append(merkle.leaf_hash(signed)))
        self.records.append({"receipt": SIGNER.sign(signed), "body": encoded, "text": text})
        self.rolls_by_index.append(made)
        self.indexes[room].append(index)
        if made:
            (made.seed_indexes if kind is Kind.SEED else made.indexes).append(index)

    def roll(
        self, notation="3d6", *, room=ROOM, player=None, label=None, seeds=(), body=None, entry=None, **given
    ):
        faces, bands = given.pop("faces", None), given.pop("bands", None)
        named = if_set(faces=faces, bands=bands)
        entry = VERSION_3 | (entry or {}) if bands else entry
        text = compact({"player": player, "label": label, **named, "salt": self.random().hex()})
        text = text if player or label or named else None
        settings = {
            "id": "r" + urlsafe_b64encode(self.random())[:21].decode(),
            "time": TIME,
            "by": "anyone" if room == "lobby" else "owner",
            "notation": notation,
            "rounds": 1,
            "hidden": False,
            "max_throws": None,
            "parent": None,
            "throw": 1,
            "held": [],
            "text": text and text_hash(text),
        } | given
        if not settings.get("private"):
            settings.pop("private", None)
        self.last_seq[room] += 1
        seq = self.last_seq[room]
        made = Made(room, seq, settings, player, label, self.random(), list(seeds), settings["hidden"])
        made.faces, made.bands = faces, bands
        if seeds:
            commits = {
                "server_commit": commit("server", made.server_seed),
                "client_commits": [commit("client", seed) for seed in seeds],
            }
            self.log(room, Kind.OPEN, settings | commits, made, text, body, entry)
        else:
            self.log(room, Kind.ROLL, settings | self.throw(made), made, text, body, entry)
        return made

    def throw(self, made):
        settings = made.settings
        made.thrown = dice.roll(
            dice.parse(settings["notation"], strict=False),
            settings["rounds"],
            server_seed=made.server_seed,
            client_seeds=made.client_seeds,
            held=settings["held"],
        )
        return {
            "server_seed": made.server_seed.hex(),
            "draws": made.thrown.draws,
            "digest": made.thrown.digest,
        }

    def reroll(self, parent, hold=(), **changes):
        settings = {name: parent.settings[name] for name in INHERITED} | {
            "room": parent.room,
            "player": parent.player,
            "faces": parent.faces,
            "bands": parent.bands,
            "hidden": parent.hidden,
            "private": parent.hidden and "private" in parent.settings,
            "parent": parent.settings["id"],
            "throw": parent.settings["throw"] + 1,
            "held": [[position, parent.thrown.first_faces()[position]] for position in hold],
        }
        return self.roll(**settings | changes)

    def seed(self, made, position=0, **lies):
        seed = made.client_seeds[position]
        made.seeds_logged.append(seed)
        fields = {"id": made.settings["id"], "time": TIME, "client_seed": seed.hex()}
        self.log(made.room, Kind.SEED, fields, made, **lies)
        return made

    def close(self, room=ROOM, **lies):
        self.log(room, Kind.CLOSE, {"time": TIME, "last_seq": self.last_seq[room]}, **lies)

    def delete(self, room=ROOM, **lies):
        self.log(room, Kind.DELETE, {"time": TIME, "last_seq": self.last_seq[room]}, **lies)

    def finish(self, made, **lies):
        seeds = [seed.hex() for seed in made.client_seeds]
        fields = {"id": made.settings["id"], "time": TIME, "client_seeds": seeds} | self.throw(made)
        self.log(made.room, Kind.FINISH, fields, made, **lies)
        return made

    def void(self, made, body=None, entry=None):
        made.voided = True
        fields = {"id": made.settings["id"], "time": TIME, "server_seed": made.server_seed.hex()}
        self.log(made.room, Kind.VOID, fields, made, body=body, entry=VERSION_3 | (entry or {}))
        return made

    def reveal(self, made, **lies):
        made.hidden = False
        self.log(made.room, Kind.REVEAL, {"id": made.settings["id"], "time": TIME}, made, **lies)
        return made

    def erase(self, made, **lies):
        made.erased, made.player, made.label, made.faces, made.bands = True, None, None, None, None
        self.log(made.room, Kind.ERASE, {"time": TIME, "seqs": [[made.seq, made.seq]]}, **lies)
        return made

    def restore(self, room="lobby", **lies):
        self.restores += 1
        self.log(room, Kind.RESTORE, {"time": TIME, "lost_checkpoint": self.checkpoint()}, **lies)

    def read_nodes(self, indexes):
        return {index: self.nodes[index] for index in indexes}

    def checkpoint(self):
        return SIGNER.sign(Checkpoint(KEY.name, self.edge.size, self.edge.root()).encode())

    def path(self, index):
        nodes = merkle.prove_inclusion(index, self.edge.size, self.read_nodes)
        return [b64encode(node).decode() for node in nodes]

    def consistency(self, old_size, new_size):
        nodes = merkle.prove_consistency(old_size, new_size, self.read_nodes)
        return [b64encode(node).decode() for node in nodes]

    def record(self, index, owner=False):
        made, record = self.rolls_by_index[index], dict(self.records[index])
        if made and made.hidden and not owner:
            record |= {"body": None, "text": None}
        if made and made.erased:
            record["text"] = None
        return record

    def shown(self, made, owner=False):
        settings, thrown = made.settings, made.thrown
        status = "done" if thrown else "void" if made.voided else "open"
        stub = {
            "id": settings["id"],
            "room": made.room,
            "seq": made.seq,
            "status": status,
            "hidden": made.hidden,
            "erased": made.erased,
            "created_at": TIME,
            "player": made.player,
            "url": f"https://dice.example/r/{settings['id']}",
            "records": [self.record(index, owner) for index in made.indexes],
        }
        terms = dice.parse(settings["notation"], strict=False).terms
        rest = {name: settings[name] for name in (*INHERITED, "parent", "throw")} | {
            "label": made.label,
            "notices": [],
            "terms": [{"notation": term.notation, "sides": term.sides} for term in terms],
            "results": thrown and thrown.results(),
            "omitted": None if thrown else status,
            "summary": thrown and thrown.summary,
            "held": [position for position, _ in settings["held"]],
            "share_url": "https://dice.example/?notation=3d6",
        }
        stub |= if_set(
            ref=settings.get("ref"), seeds=[self.record(index, owner) for index in made.seed_indexes]
        )
        if made.hidden and not owner:
            return stub | dict.fromkeys(rest) | {"omitted": "hidden"}
        if made.seeds_logged and status == "open":
            rest["waiting_for"] = [
                at for at, seed in enumerate(made.client_seeds) if seed not in made.seeds_logged
            ]
        if made.bands and thrown:
            rest["landed"] = [band_of(made.bands, total) for total in thrown.totals.tolist()]
        return (
            stub
            | rest
            | if_set(private=made.hidden and "private" in settings, faces=made.faces, bands=made.bands)
        )

    def proof(self, made, owner=False):
        proof = self.shown(made, owner) | {"checkpoint": self.checkpoint()}
        records = proof["records"] + proof.get("seeds", [])
        for record, index in zip(records, made.indexes + made.seed_indexes, strict=True):
            record["path"] = self.path(index)
        return proof

    def export(self, room=ROOM, owner=False, seal=None):
        indexes = self.indexes[room]
        true = Seal(KEY.name, self.edge.size, self.restores, room_hash(room), self.heads[room])
        last_line = {
            "room": room,
            "seal": SIGNER.sign(replace(true, **(seal or {})).encode()),
            "checkpoint": self.checkpoint(),
            "path": self.path(indexes[-1]) if indexes else [],
        }
        return [*(self.record(index, owner) for index in indexes), last_line]


def busy_evening(log=None):
    """An honest log with one of everything in ROOM, among other rooms' entries. Returns it and its rolls."""
    log = log or Forger()
    rolls = {"plain": log.roll("4d6kh3+2", player="Åse", label="Strength")}
    log.roll(room="lobby")
    rolls["rounds"] = log.roll("2d4ro1+2d4!", rounds=3)
    turn = log.roll("5d6", player="Bo", by="player-1", max_throws=3)
    rolls["held"] = log.reroll(turn, [0, 3])
    rolls["open"] = log.roll(seeds=[log.random()])
    rolls["two-step"] = log.reroll(rolls["held"], [1], seeds=[log.random(), log.random()], by="owner")
    rolls["hidden"] = log.roll(hidden=True, player="Bo", label="Trap")
    rolls["revealed"] = log.finish(log.roll(hidden=True, label="Ambush", seeds=[log.random()]))
    log.roll(room="elsewhere")
    log.finish(rolls["two-step"])
    log.reveal(rolls["revealed"])
    rolls["revealed early"] = log.finish(log.reveal(log.roll(hidden=True, seeds=[log.random()])))
    rolls["erased"] = log.erase(log.roll("4dF", player="Cy"))
    log.roll(room="lobby")
    return log, rolls


def table_night():
    """Like `busy_evening`, with all that version 2 lacks."""
    log = Forger()
    rolls = {"bands": log.roll("2d6+1", bands=MOVE, rounds=20)}
    rolls["held"] = log.reroll(log.roll("2d6", bands=MOVE, faces=list("abcdef"), max_throws=2), [0])
    rolls["open"] = log.roll(bands=MOVE, seeds=[log.random()])
    rolls["two-step"] = log.finish(log.roll(bands=MOVE, seeds=[log.random()]))
    rolls["hidden"] = log.roll(bands=MOVE, hidden=True)
    rolls["erased"] = log.erase(log.roll(bands=MOVE))
    for notation in ("3d{0,0,1,1,2}", "2d{0..9}", "alike(5d6)=2"):
        first = log.roll(notation, max_throws=2, entry=VERSION_3)
        rolls[notation] = log.reroll(first, [1], entry=VERSION_3)
    rolls["rolled count"] = log.roll("(1d4-1)d6", rounds=8, bands=MOVE)
    return log, rolls


def stalled_game():
    """Like `busy_evening`, with voids: of a ref twice, of a reroll, hidden, and after the close."""
    log = Forger()

    def seeds():
        return [log.random(), log.random()]

    rolls = {"void": log.void(log.seed(log.roll(ref="t5", seeds=seeds())))}
    rolls["hidden void"] = log.void(log.roll(ref="t5", hidden=True, seeds=seeds()))
    rolls["again"] = log.finish(log.roll(ref="t5", max_throws=2, seeds=seeds()))
    rolls["void reroll"] = log.void(log.reroll(rolls["again"], [0], seeds=seeds()))
    rolls["reroll"] = log.reroll(rolls["again"], [1])
    rolls["revealed void"] = log.reveal(log.void(log.roll(hidden=True, ref="t6", seeds=seeds())))
    rolls["late void"] = log.erase(log.roll(player="Bo", seeds=seeds()))
    log.close()
    log.void(rolls["late void"])
    return log, rolls


def league_match():
    """Like `busy_evening`, with all that version 1 lacks. The room ends closed."""
    log, coin = Forger(), ["heads", "tåils"]

    def seeds(count):
        return [log.random() for _ in range(count)]

    rolls = {"ref": log.roll(ref="turn-1"), "version 1": log.roll(entry=VERSION_1)}
    rolls["hidden ref"] = log.roll(hidden=True, ref="turn-2")
    rolls["faces"] = log.reroll(log.roll("3d2", faces=coin), [1], ref="turn:3")
    rolls["unique"] = log.roll("2d2u", faces=coin, rounds=2)
    rolls["doubled"] = log.roll("5d10>=7ds10f1+2d6<=6")
    rolls["faces erased"] = log.erase(log.roll("1d2", faces=coin))
    log.roll(room="elsewhere", ref="turn-1")
    rolls["waiting"] = log.seed(log.roll(seeds=seeds(3)), 1)
    rolls["seeded"] = log.seed(log.seed(log.roll(seeds=seeds(3)), 2))
    private = {"hidden": True, "private": True, "by": "player-1"}
    first = log.finish(log.seed(log.roll(seeds=seeds(2), **private)))
    rolls["private"] = first
    rolls["private reroll"] = log.reroll(log.reroll(first, [0], by="owner"), by="player-1")
    rolls["once private"] = log.seed(log.reveal(log.seed(log.roll(seeds=seeds(3), **private))), 1)
    log.close()
    log.finish(rolls["seeded"])
    return log, rolls
