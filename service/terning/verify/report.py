"""What a verification found: as data for a program, and in words for a player who suspects the dice."""

import textwrap
from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any, Self

from terning.records.entries import LOBBY
from terning.records.kinds import RollProgress, RollSettings

_LISTED = 10
_WIDTH = 100


class GapCode(StrEnum):
    """Something that verified evidence does not prove. A report lists them in this order."""

    HIDDEN = auto()
    UNREVEALED = auto()
    OPEN = auto()
    ERASED = auto()
    TEXT_MISSING = auto()
    RESULTS_OMITTED = auto()
    REUSED_COMMIT = auto()
    UNLIMITED_THROWS = auto()
    ONE_STEP = auto()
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


class Findings:
    """What is noted while evidence is checked, for the report to put into words."""

    def __init__(self) -> None:
        self.subject = ""
        self.proved: list[str] = []
        self.two_step = 0
        self.rerolls = 0
        """How many were held against their parents."""
        self.throws: dict[tuple[int, int | None], array[int]] = {}
        """The rolls, by their `throw` and `max_throws`."""
        self.seqs: dict[GapCode, array[int]] = {GapCode.IDENTITY: array("Q")}
        """Each gap found, with the rolls that it concerns."""
        self.details: dict[GapCode, str] = {}

    @property
    def one_step(self) -> int:
        return len(self.seqs.get(GapCode.ONE_STEP, ()))

    def note(self, code: GapCode, *seqs: int, detail: str = "") -> None:
        if code not in self.seqs:
            self.seqs[code] = array("Q")
        self.seqs[code].extend(seqs)
        self.details[code] = detail

    def note_place_in_turn(self, seq: int, settings: RollSettings) -> None:
        self.throws.setdefault((settings.throw, settings.max_throws), array("Q")).append(seq)
        if settings.parent and settings.max_throws is None:
            self.note(GapCode.UNLIMITED_THROWS, seq)

    def note_thrown(self, seq: int, *, two_step: bool) -> None:
        """Count a roll whose dice were thrown again and found right."""
        if two_step:
            self.two_step += 1
        else:
            self.note(GapCode.ONE_STEP, seq)

    def note_progress(self, seq: int, roll: RollProgress) -> None:
        """Note where a roll stands after its last record."""
        if roll.hidden:
            self.note(GapCode.HIDDEN if roll.withheld else GapCode.UNREVEALED, seq)
        if roll.open:
            self.note(GapCode.OPEN, seq)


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

    @classmethod
    def verified(cls, room: str, rolls: int, findings: Findings) -> Self:
        gaps = [_gap(code, findings) for code in GapCode if code in findings.seqs]
        throws = [Throw(*place, seqs.tolist()) for place, seqs in findings.throws.items()]
        throws.sort(key=lambda each: -each.throw)
        proved = _proved(room, findings)
        return cls(Verdict.VERIFIED, None, room, rolls, gaps, findings.subject, proved, throws)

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
    if thrown := findings.one_step + findings.two_step:
        lines.append(f"The dice follow from the signed seeds: {counted(thrown, 'roll')} thrown again.")
    if findings.two_step:
        lines.append(
            f"In {counted(findings.two_step, 'two-step roll')}, the seeds match their commits. Where "
            "a seed was yours, and secret until you had checked this first step, nobody chose the dice."
        )
    if findings.rerolls:
        lines.append(f"Held dice were kept in {counted(findings.rerolls, 'reroll')}.")
        limited = findings.rerolls - len(findings.seqs.get(GapCode.UNLIMITED_THROWS, ()))
        if limited and room != LOBBY:  # There a roll can be rerolled many times over.
            lines.append(f"The turn's limit on throws was kept in {counted(limited, 'reroll')}.")
    return lines


def _gap(code: GapCode, findings: Findings) -> Gap:
    seqs = findings.seqs[code].tolist()
    sentence = _SENTENCES[code].format(
        rolls=_listed(seqs),
        count=f"{len(seqs):,}",
        noun=_noun(seqs),
        detail=findings.details.get(code),
    )
    return Gap(code, seqs, sentence)


def _noun(seqs: Sequence[int]) -> str:
    return "roll" if len(seqs) == 1 else "rolls"


def _listed(seqs: Sequence[int]) -> str:
    more = f" and {len(seqs) - _LISTED:,} more" if len(seqs) > _LISTED else ""
    return f"{_noun(seqs)} {', '.join(map(str, seqs[:_LISTED]))}{more}"


def _bullet(line: str) -> str:
    return textwrap.fill(
        line, _WIDTH, initial_indent="  - ", subsequent_indent="    ", break_on_hyphens=False
    )
