"""What is noted while evidence is checked, for the report to put into words."""

from array import array
from enum import StrEnum, auto

from terning.records.kinds import RollProgress, RollSettings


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


class Findings:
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
