"""What a verification found: as data for a program, and in words for a player who suspects the dice."""

import textwrap
from array import array
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any, NamedTuple, Self

from terning.records.entries import LOBBY
from terning.records.kinds.rolls import RollProgress, RollSettings

_LISTED = 10
_WIDTH = 100
# So many of a commit's hex digits tell it from any other that a server could find.
COMMIT_DIGITS = 24


class GapCode(StrEnum):
    """Something that verified evidence does not prove. A report lists them in this order."""

    HIDDEN = auto()
    UNREVEALED = auto()
    OPEN = auto()
    VOIDED = auto()
    ERASED = auto()
    TEXT_MISSING = auto()
    RESULTS_OMITTED = auto()
    REUSED_COMMIT = auto()
    UNLIMITED_THROWS = auto()
    ONE_STEP = auto()
    NOT_MINE = auto()
    HELD_DICE = auto()
    INCLUSION = auto()
    OTHER_TRIES = auto()
    UNSIGNED_FIELDS = auto()
    OPEN_END = auto()
    RESTORED = auto()
    OTHER_HISTORIES = auto()
    IDENTITY = auto()


_SENTENCES = {
    GapCode.HIDDEN: (
        "Hidden from you: {rolls}. The server is bound to what it signed, but the dice cannot be checked "
        "until they are revealed."
    ),
    GapCode.UNREVEALED: "Not yet revealed: {rolls}. Players cannot see or check what this file shows of it.",
    GapCode.OPEN: (
        "Begun but not finished: {rolls}. There are no dice yet, and the log does not show who stalled."
    ),
    GapCode.VOIDED: (
        "Voided before the dice were shown: {rolls}{detail}. Such a turn can be thrown again, whatever its "
        "limit, and a server that had been sent every seed had seen the dice."
    ),
    GapCode.ERASED: "Name and label erased: {rolls}. A signed entry admits it, and no die is affected.",
    GapCode.TEXT_MISSING: (
        "Name and label missing: {rolls}. The file says that they were erased; only the room's export can "
        "confirm that."
    ),
    GapCode.RESULTS_OMITTED: (
        "Dice left out to save space: {rolls}. The summary was checked in their place."
    ),
    GapCode.REUSED_COMMIT: (
        "A player's seed was used again: {rolls}. A server that has seen a seed can choose its own to suit, "
        "so that seed protected nobody."
    ),
    GapCode.UNLIMITED_THROWS: (
        "Thrown again in a turn with no limit: {rolls}. The player could go on until the dice suited."
    ),
    GapCode.ONE_STEP: (
        "That the server picked its seed blindly in {count} one-step {noun}. "
        "Only a two-step roll rules that out."
    ),
    GapCode.NOT_MINE: "No fresh seed of yours is in {rolls}, so others may have chosen the dice.{detail}",
    GapCode.HELD_DICE: "That the held dice are those of the throw before. The export shows that.",
    GapCode.INCLUSION: "That the roll is in the log that others see. The roll's proof shows that.",
    GapCode.OTHER_TRIES: (
        "That this was the only try. The room's export lists the rolls made in the room, but none elsewhere."
    ),
    GapCode.UNSIGNED_FIELDS: "Fields that nothing signs: {detail}.",
    GapCode.OPEN_END: (
        "That no later roll was left out. The room is open, so its end is only the server's signed word. "
        "{detail}"
    ),
    GapCode.RESTORED: "That no roll was lost: the log admits to {detail} from a backup.",
    GapCode.OTHER_HISTORIES: (
        "That nobody tried their luck in another room or in the lobby, or that others are shown this same "
        "history. Compare a file of theirs with --since."
    ),
    GapCode.IDENTITY: "Who a player really is, or what the time really was.",
}


_FORGOTTEN = " This client has forgotten its oldest seeds here, so some of these may have had one."


class OwnCommits(NamedTuple):
    """A player's commits, whole or as their first `COMMIT_DIGITS`."""

    commits: Collection[str]
    forgotten: bool = False
    """Whether there were more, which a client's memory has dropped."""


class Findings:
    """What is noted while evidence is checked, for the report to put into words."""

    def __init__(self, own: OwnCommits | None = None) -> None:
        self.subject = ""
        self.proved: list[str] = []
        self.seeds = {"none": 0, "one": 0, "several": 0}
        """The finished rolls, by how many client seeds they had."""
        self.own = own
        self._unused = {commit[:COMMIT_DIGITS] for commit in own.commits} if own else set()
        self._mine: set[int] = set()
        self.voided: dict[int, str | None] = {}
        """Each void roll's ref, where it has one that is shown."""
        self.rerolls = 0
        """How many were held against their parents."""
        self.throws: dict[tuple[int, int | None], array[int]] = defaultdict(lambda: array("Q"))
        """The rolls, by their `throw` and `max_throws`."""
        self.seqs: dict[GapCode, array[int]] = {GapCode.IDENTITY: array("Q")}
        """Each gap found, with the rolls that it concerns."""
        self.details: dict[GapCode, str] = {}

    @property
    def mine(self) -> int | None:
        return self.own and sum(self.seeds.values()) - len(self.seqs.get(GapCode.NOT_MINE, ()))

    def note(self, code: GapCode, *seqs: int, detail: str = "") -> None:
        if code not in self.seqs:
            self.seqs[code] = array("Q")
        self.seqs[code].extend(seqs)
        self.details[code] = detail

    def note_place_in_turn(self, seq: int, settings: RollSettings) -> None:
        self.throws[settings.throw, settings.max_throws].append(seq)
        if settings.parent and settings.max_throws is None:
            self.note(GapCode.UNLIMITED_THROWS, seq)

    def note_opened(self, seq: int, commits: Sequence[str]) -> None:
        """A commit is the player's own only the first time, since anyone can copy it once its seed is out."""
        if found := self._unused.intersection(commit[:COMMIT_DIGITS] for commit in commits):
            self._unused -= found
            self._mine.add(seq)

    def note_thrown(self, seq: int, roll: RollProgress) -> None:
        """Count a roll whose dice were thrown again and found right."""
        count = len(set(roll.opening.client_commits)) if roll.opening else 0
        self.seeds["several" if count > 1 else "one" if count else "none"] += 1
        if not count:
            self.note(GapCode.ONE_STEP, seq)
        if self.own and seq not in self._mine:
            self.note(GapCode.NOT_MINE, seq, detail=_FORGOTTEN if self.own.forgotten else "")

    def note_progress(self, seq: int, roll: RollProgress) -> None:
        """Note where a roll stands after its last record."""
        if roll.hidden:
            self.note(GapCode.HIDDEN if roll.withheld else GapCode.UNREVEALED, seq)
        if roll.status == "open":
            self.note(GapCode.OPEN, seq)
        if roll.status == "void":
            self.note(GapCode.VOIDED, seq)
            self.voided[seq] = roll.opening.settings.ref if roll.opening else None


class Verdict(StrEnum):
    VERIFIED = auto()
    FAILED = auto()
    NOT_CHECKED = auto()


@dataclass(frozen=True, slots=True)
class Gap:
    """Something that was not proved. `seqs` is the rolls that it concerns, or empty if it concerns all."""

    code: GapCode
    seqs: list[int]
    sentence: str = field(default="", compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Throw:
    """The rolls that were throw number `throw` of a turn that allows `max_throws`, or has no limit."""

    throw: int
    max_throws: int | None
    seqs: list[int]

    def sentence(self) -> str:
        if self.max_throws:
            turn = f"a turn that allows {self.max_throws:,}"
        else:
            turn = "its turn" if self.throw == 1 else "a turn with no limit"
        return f"Throw {self.throw:,} of {turn}: {_listed(self.seqs)}."


@dataclass(frozen=True, slots=True)
class Report:
    """The result of a verification. Unless the verdict is `verified`, only `reason` says more."""

    verdict: Verdict
    reason: str | None = None
    room: str | None = None
    rolls: int = 0
    gaps: list[Gap] = field(default_factory=list)
    subject: str = ""
    proved: Sequence[str] = field(default=(), repr=False)
    throws: list[Throw] = field(default_factory=list)
    """Of every roll that is not withheld, the latest throws first."""
    seeds: dict[str, int] = field(default_factory=lambda: Findings().seeds)
    """How many finished rolls had `none`, `one` or `several` client seeds, of those that are not withheld."""
    mine: int | None = None
    """How many of those hold one of the commits that were given, if any were."""
    forgotten: bool = False
    """Whether the client has forgotten some of its commits, so that `not_mine` may list too many rolls."""
    voided: dict[int, str | None] = field(default_factory=dict)
    """By `seq`, each void roll's `ref`, or None if it has none or is withheld."""

    @classmethod
    def verified(cls, room: str, rolls: int, findings: Findings) -> Self:
        gaps = [_gap(code, findings) for code in GapCode if code in findings.seqs]
        throws = [Throw(*place, seqs.tolist()) for place, seqs in findings.throws.items()]
        throws.sort(key=lambda each: -each.throw)
        proved = _proved(room, findings)
        return cls(
            *(Verdict.VERIFIED, None, room, rolls, gaps, findings.subject, proved, throws),
            seeds=findings.seeds,
            mine=findings.mine,
            forgotten=bool(findings.own and findings.own.forgotten),
            voided=findings.voided,
        )

    def as_json(self) -> dict[str, Any]:
        """What `terning verify --json` prints."""
        gaps = [{"code": gap.code.value, "seqs": gap.seqs} for gap in self.gaps]
        return {
            "verdict": self.verdict.value,
            "reason": self.reason,
            "room": self.room,
            "rolls": self.rolls,
            "gaps": gaps,
            "throws": [
                {"throw": each.throw, "max_throws": each.max_throws, "seqs": each.seqs}
                for each in self.throws
            ],
            "seeds": self.seeds,
            "mine": self.mine,
            "forgotten": self.forgotten,
            "voided": [{"seq": seq, "ref": ref} for seq, ref in self.voided.items()],
        }

    def render(self) -> str:
        """What `terning verify` prints."""
        if self.verdict is not Verdict.VERIFIED:
            return f"{self.verdict.name.replace('_', ' ')}: {self.reason}."
        throws = [throw.sentence() for throw in self.throws[:_LISTED]]
        if len(self.throws) > _LISTED:
            throws.append("No other roll was a later throw than these. --json lists them all.")
        return "\n".join(
            [
                f"VERIFIED: {self.subject}",
                "\nProved:",
                *map(_bullet, [*self.proved, *throws]),
                "\nNot proved:",
                *(_bullet(gap.sentence) for gap in self.gaps),
            ]
        )


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _proved(room: str, findings: Findings) -> list[str]:
    lines = list(findings.proved)
    none, one, several = findings.seeds.values()
    if thrown := none + one + several:
        lines += (
            f"The dice follow from the signed seeds: {counted(thrown, 'roll')} thrown again.",
            f"Finished rolls with no player's seed: {none:,}. With one: {one:,}. With several: {several:,}.",
        )
    if findings.mine is not None:
        lines.append(f"A seed of yours is in {findings.mine:,} of {counted(thrown, 'finished roll')}.")
    if two_step := one + several:
        lines.append(
            f"In {counted(two_step, 'two-step roll')}, the seeds match their commits. Where "
            "a seed was yours, and secret until you had checked this first step, nobody chose the dice."
        )
    if findings.rerolls:
        lines.append(f"Held dice were kept in {counted(findings.rerolls, 'reroll')}.")
        limited = findings.rerolls - len(findings.seqs.get(GapCode.UNLIMITED_THROWS, ()))
        if limited and room != LOBBY:  # There a roll can be rerolled many times over.
            lines.append(f"The turn's limit on throws was kept in {counted(limited, 'reroll')}.")
    return lines


def _gap(code: GapCode, findings: Findings) -> Gap:
    seqs, detail = sorted(findings.seqs[code]), findings.details.get(code)
    if code is GapCode.VOIDED and (refs := list(dict.fromkeys(filter(None, findings.voided.values())))):
        detail = f", with {_listed(refs, 'ref')}"
    sentence = _SENTENCES[code].format(
        rolls=_listed(seqs),
        count=f"{len(seqs):,}",
        noun=_noun(seqs, "roll"),
        detail=detail,
    )
    return Gap(code, seqs, sentence)


def _noun(items: Sequence[object], noun: str) -> str:
    return noun if len(items) == 1 else f"{noun}s"


def _listed(items: Sequence[object], noun: str = "roll") -> str:
    more = f" and {len(items) - _LISTED:,} more" if len(items) > _LISTED else ""
    return f"{_noun(items, noun)} {', '.join(map(str, items[:_LISTED]))}{more}"


def _bullet(line: str) -> str:
    return textwrap.fill(
        line, _WIDTH, initial_indent="  - ", subsequent_indent="    ", break_on_hyphens=False
    )
