"""`terning roll` and `terning odds`: dice and their exact chances, with no server and no record."""

import re
import shlex
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

import click
import orjson

from terning import dice
from terning.dice.bands import (
    Band,
    check_overlap,
    first_uncovered,
    landed,
    probabilities,
    read_band,
    refuse_uncovered,
    seconds_for_coverage,
    spans_of,
    spell_band,
)
from terning.dice.line import count_text, die_text, outcome_of
from terning.dice.marks import Die, marked_rounds
from terning.words import LANGUAGES, Language

_OPTION = re.compile("--(?!df)[a-z]{2}", re.IGNORECASE)  # --d6 and --dF are dice with two signs

_BAR_WIDTH = 40
_MAX_DIGITS = 20  # Longer counts and fractions would crowd out the table. The JSON has them.


class NotationCommand(click.Command):
    """A command that takes notation, which may begin with a minus. A refusal lists its readings."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # Click would take -2d20kh1 for a row of short options, -h among them. A space stops that.
        def is_option(word: str) -> bool:
            return word in ("--", *ctx.help_option_names) or bool(_OPTION.match(word))

        words = [f" {word}" if word.startswith("-") and not is_option(word) else word for word in args]
        return super().parse_args(ctx, words)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except dice.NotationError as error:
            raise click.ClickException(_with_readings(error, ctx)) from None


def _with_readings(remark: dice.Notice | dice.NotationError, ctx: click.Context) -> str:
    """The detail, and then each reading as the arguments that would ask for it."""
    lines = [remark.detail]
    if remark.readings and remark.readings != (dice.Reading(remark.rewrite or ""),):
        lines.append("It can be read as:")
        for reading in remark.readings:
            rounds = (
                f"--rounds {reading.rounds}"
                if "rounds" in ctx.params
                else f"# each of {reading.rounds} rounds"
            )
            lines.append(f"  {shlex.quote(reading.notation)}" + f" {rounds}" * bool(reading.rounds))
    return "\n".join(lines)


strict_option = click.option(
    "--strict/--no-strict",
    default=True,
    help="Refuse text by which people mean different rolls (the default), or take its documented reading.",
)
dialect_option = click.option(
    "--dialect",
    type=click.Choice(dice.DIALECTS, case_sensitive=False),
    help="Read the notation as this roller does.",
)
band_option = click.option(
    "--band",
    "--bands",
    "written_bands",
    multiple=True,
    metavar="MIN..MAX:NAME",
    help="Name some totals, as in ..6:Miss, 7..9:Partial or 12:Twelve. Repeat it until all have a name.",
)


def read_notation(words: tuple[str, ...], strict: bool, dialect: str | None) -> dice.Notation:
    """Parse the words, and print any notices on standard error."""
    notation = dice.parse(" ".join(word.strip(" ") for word in words), strict=strict, dialect=dialect)
    for notice in notation.notices:
        click.echo(f"Notice: {_with_readings(notice, click.get_current_context())}", err=True)
    return notation


@click.command(cls=NotationCommand)
@click.argument("words", metavar="NOTATION", nargs=-1, required=True)
@click.option("--rounds", type=int, default=1, help="How many times to throw the dice.")
@click.option("--json", "as_json", is_flag=True, help="Print the roll as JSON.")
@strict_option
@dialect_option
@click.option("--explain", is_flag=True, help="First say in words what the notation means.")
@click.option(
    "--lang",
    type=click.Choice(LANGUAGES, case_sensitive=False),
    default="en",
    help="The language of the words.",
)
@band_option
def roll(
    words: tuple[str, ...],
    rounds: int,
    as_json: bool,
    strict: bool,
    dialect: str | None,
    explain: bool,
    lang: str,
    written_bands: tuple[str, ...],
) -> None:
    """Roll NOTATION, such as 2d6+3 or 4d6kh3. Nothing is recorded.

    Each round shows the dice of each term, then the total. A dropped die is in (parentheses), ! marks
    one that exploded, and a tick or a cross a success or a failure. 6{1,6} is a 6 for which a 1 and a 6
    were thrown.
    """
    notation = read_notation(words, strict, dialect)
    bands = _read_bands(written_bands, notation)
    rolled = dice.roll(notation, rounds)
    named = {"bands": bands, "landed": landed(bands, rolled.totals.tolist())} if bands else {}
    explanation = {"explanation": dice.explain(rolled.notation, lang)} if explain else {}
    if as_json:
        click.echo(orjson.dumps(_as_json(rolled) | named | explanation))
    else:
        # As UTF-8, since a pipe's own encoding may lack the marks.
        click.echo("\n".join([*explanation.values(), *_lines(rolled, bands, LANGUAGES[lang])]).encode())


def _read_bands(written: tuple[str, ...], notation: dice.Notation) -> list[Band]:
    """The bands, if there are none or they hold each possible total once."""
    bands = list(map(read_band, written))
    check_overlap(bands)
    if bands:
        odds = dice.odds(notation) if seconds_for_coverage(notation, bands) else None
        refuse_uncovered(first_uncovered(spans_of(bands), notation, odds))
    return bands


def _as_json(rolled: dice.Roll) -> dict[str, Any]:
    notation = rolled.notation
    return {
        "notation": notation.canonical,
        "rounds": rolled.rounds,
        "label": notation.label,
        "notices": [notice.as_json() for notice in notation.notices],
        "terms": [term.as_json() for term in notation.terms],
        "results": orjson.Fragment(rolled.results_json()),
        "summary": rolled.summary,
    }


def _lines(rolled: dice.Roll, bands: list[Band], language: Language) -> Iterator[str]:
    notation = rolled.notation
    heading = f"{notation} ({notation.label})" if notation.label else notation.canonical
    names = landed(bands, rolled.totals.tolist()) if bands else []
    for marked, name in zip_longest(marked_rounds(notation._tree, rolled._each_result()), names):
        terms = " ".join(f"[{' '.join(map(_with_throws, term))}]" for term in marked.terms)
        outcome = outcome_of(notation._tree, marked, language)
        line = f"{heading}: {count_text(marked, language)}{terms} = {outcome}"
        yield f"{line}: {name}" if name else line


def _with_throws(die: Die) -> str:
    return die_text(die) + (f"{{{','.join(map(str, die.drawn))}}}" if die.drawn else "")


@click.command(cls=NotationCommand)
@click.argument("words", metavar="NOTATION", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print the odds as JSON.")
@strict_option
@dialect_option
@band_option
def odds(
    words: tuple[str, ...], as_json: bool, strict: bool, dialect: str | None, written_bands: tuple[str, ...]
) -> None:
    """Show the exact odds of NOTATION, such as 2d6+3 or 4d6kh3."""
    notation = read_notation(words, strict, dialect)
    bands, counted = _read_bands(written_bands, notation), dice.odds(notation)
    chances = list(zip(bands, probabilities(spans_of(bands), counted), strict=True))
    if as_json:
        named = {"bands": [{**band, "probability": chance} for band, chance in chances]} if bands else {}
        click.echo(orjson.dumps(counted.as_json() | named))
    else:
        lines = (f"{_percent(chance) if chance else '0%':>8}  {spell_band(band)}" for band, chance in chances)
        click.echo("\n".join([*_odds_lines(counted), *lines]))


def _odds_lines(counted: dice.Odds) -> Iterator[str]:
    yield _heading(counted)
    columns = [["total", *map(str, counted.probabilities)]]
    if counted.ways and counted.outcomes and counted.outcomes < 10**_MAX_DIGITS:
        columns.append([f"ways in {counted.outcomes}", *map(str, counted.ways.values())])
    columns.append(["chance", *map(_percent, counted.probabilities.values())])
    columns.append(["at least", *map(_percent, counted.at_least.values())])
    widths = [max(map(len, column)) for column in columns]
    peak = max(counted.probabilities.values())
    bars = ["", *("#" * round(_BAR_WIDTH * chance / peak) for chance in counted.probabilities.values())]
    for *cells, bar in zip(*columns, bars, strict=True):
        yield "  ".join([*map(str.rjust, cells, widths), bar]).rstrip()
    if counted.truncated:
        yield "Explosions are cut off where less than 1e-12 of the probability remains."


def _heading(counted: dice.Odds) -> str:
    low = "-infinity" if counted.min is None else counted.min
    high = "infinity" if counted.max is None else counted.max
    mean, exact = _decimal(counted.mean), counted.mean_exact
    if exact is not None and 1 < exact.denominator < 10**_MAX_DIGITS:
        mean += f" ({exact})"
    return f"{counted.notation}: {low} to {high}, mean {mean}, standard deviation {_decimal(counted.stdev)}"


def _decimal(number: float) -> str:
    return f"{number:z.4f}".rstrip("0").removesuffix(".")


def _percent(chance: float) -> str:
    """A total that can come up never shows as 0%."""
    return "<0.001%" if chance < 0.00001 else f"{chance:.3%}"
