/** A roll as one line, in which names and labels stay text. `terning/dice/line.py` writes the same. */

/** @import * as Public from "./types/terning.js" */
/** @import { Roll } from "./types/terning.js" */
/** @import { Die, Round } from "./dice/marks.js" */
/** @import { Expression } from "./dice/syntax.js" */
/** @import { Translate } from "./words.js" */

import { landed } from "./bands.js";
import { countsSuccesses, markedRound, signedValue } from "./dice/marks.js";
import { parseCanonical } from "./dice/notation.js";
import { spell } from "./dice/spelling.js";
import { sumOf } from "./dice/total.js";
import { matches } from "./dice/triggers.js";
import { translator } from "./words.js";

const MAX_LISTED_DICE = 1_000;
const MOST_IN_BRIEF = 12;
/** @type {Record<string, string>} */
const SIGNS = { rerolled: "↻", exploded: "!", success: "✓", failure: "✗", held: "•" };
// The controls that reverse text are among these, since they would turn a 12 after them into a 21.
// biome-ignore lint/suspicious/noControlCharactersInRegex: some programs break a line at these separators
const SPACES = /[\s\x1c-\x1f\x85\u202a-\u202e\u2066-\u2069]+/g;
// No escape stops a mention or a bare link, but a space with no width does.
const MENTION_OR_LINK = /@|<(?=!)|:(?=\/\/)/g;
const MARKUP = /[\\`*_[\]<>&~|$]/g;
// These are markup only at the start of a line: a list, a heading or a chat command.
const BLOCK_MARKUP = /^(?:\d+(?=[.)] )|(?=[#/!]|[-+]\D))/;

/** @type {typeof Public.line} */
export function line(roll, style = "text", { language = "en", hasPlayers = false } = {}) {
  const t = translator(language);
  const [story, outcome] = partsOf(roll, t, hasPlayers).map((part) => escapeText(part, style));
  const number = t("roll.number", { seq: roll.seq });
  const styles = {
    text: `${story} ${outcome} (${number}: ${roll.url})`,
    markdown: `${story} **${outcome}** ([${number}](${roll.url}))`,
    bbcode: `${story} [b]${outcome}[/b] ([url=${roll.url}]${number}[/url])`,
  };
  return styles[style].trimStart();
}

/** @type {typeof Public.escapeText} */
export function escapeText(text, style = "text") {
  const plain = text.replace(SPACES, " ").trim().replace(MENTION_OR_LINK, "$&\u200b");
  if (style === "markdown") return plain.replace(MARKUP, "\\$&").replace(BLOCK_MARKUP, "$&\\");
  // BBCode has no way to escape a bracket.
  if (style === "bbcode") return plain.replaceAll("[", "(").replaceAll("]", ")");
  if (style === "text") return plain;
  throw new TypeError(`a style is text, markdown or bbcode, not ${style}`);
}

/**
 * All that stands before the outcome, and the outcome.
 * @type {(roll: Roll, t: Translate, hasPlayers: boolean) => string[]}
 */
function partsOf(roll, t, hasPlayers) {
  const { player, notation, faces, held } = roll;
  const typed = hasPlayers && player && roll.by === "owner";
  const who = typed ? `${player} (${t("who.by_owner")})` : roll.erased ? t("who.erased") : player;
  const names = [who, roll.label].filter(Boolean).join(", ");
  const about = names && `${names}: `;
  if (!notation) return [about, t(`roll.omitted.${roll.omitted}`)];

  const { tree } = parseCanonical(notation);
  const results = roll.results ?? [];
  const listed = sumOf(results.map(({ dice }) => dice.length)) > MAX_LISTED_DICE ? [] : results;
  const rounds = listed.map((result) => markedRound(tree, result, faces, held ?? []));
  const dice = rounds.map((round) => diceText(round, t));
  const sayMore = rounds.some(
    (round, nth) => dice[nth] !== (namesOf(round) || `${round.tested ?? round.total}`),
  );
  const story = `${about}${setupOf(roll, tree, t)} → ${sayMore ? `${dice.join("; ")} → ` : ""}`;
  return [story, outcomesOf(roll, tree, rounds, t).join(separatorOf(roll, tree))];
}

/** @type {(roll: Roll, tree: Expression, t: Translate) => string} */
function setupOf({ rounds, parent, held, throw: count }, tree, t) {
  const notation = spell(tree, { letter: t("die.letter") });
  const title = rounds === 1 ? notation : `${t.number(Number(rounds))} × ${notation}`;
  if (!parent) return title;
  const holds = held?.length ? `, ${t("turn.held", { count: held.length })}` : "";
  return `${title} (${t("turn.throw", { count: Number(count) }).toLowerCase()}${holds})`;
}

/**
 * What each round came to, after the name of any band. Of too many dice, the first names or the mean.
 * @type {(roll: Roll, tree: Expression, rounds: Round[], t: Translate) => string[]}
 */
function outcomesOf({ summary, omitted, faces, bands, results, rounds: count }, tree, rounds, t) {
  if (!summary) return [t(`roll.omitted.${omitted}`)];
  if (faces && results && !rounds.length) {
    const first = results.slice(0, Math.min(MOST_IN_BRIEF, MAX_LISTED_DICE / results[0].dice.length));
    return [...first.map((result) => namesOf(markedRound(tree, result, faces))), "…"];
  }
  const mean = summary.mean_total;
  if (!rounds.length && count !== 1) return [faces || bands ? t("line.too_many") : t("line.mean", { mean })];
  return (rounds.length ? rounds : [{ dice: [], total: mean, tested: null }]).map((round) => {
    const shown = outcomeOf(tree, round, t);
    return bands ? `${landed(bands, [round.total])[0]} (${shown})` : shown;
  });
}

/**
 * What stands between outcomes, which may have commas of their own.
 * @type {(roll: Pick<Roll, "faces" | "bands">, tree: Expression) => string}
 */
export const separatorOf = ({ faces, bands }, tree) => (faces || bands || tree.type === "test" ? "; " : ", ");

/**
 * The names of the faces, the number of successes, a test's number and verdict, or else the total.
 * @type {(tree: Expression, round: Round, t: Translate) => string}
 */
export function outcomeOf(tree, round, t) {
  const { total, tested } = round;
  if (tree.type === "test") {
    const verdict = t(total ? "line.success" : "line.failure");
    return tested === null ? verdict : `${tested}, ${verdict}`;
  }
  return countsSuccesses(tree) ? t("line.successes", { count: total }) : namesOf(round) || String(total);
}

/** @param {Round} round */
const namesOf = ({ dice }) => dice.flatMap(({ name }) => name ?? []).join(", ");

/**
 * A round's dice. Those of a rolled count stand before the others, so that nobody adds them.
 * @param {Round} round
 * @param {Translate} t
 * @param {(dice: string[]) => string} join
 */
export function diceText({ dice }, t, join = (texts) => texts.join(", ")) {
  const counting = dice.filter(({ marks }) => marks.includes("counting")).map(dieText);
  const others = dice.filter(({ marks }) => !marks.includes("counting")).map(dieText);
  const count = counting.length ? `${t("line.count")}: ${counting.join(", ")} → ` : "";
  return count + (join(others) || t("line.no_dice"));
}

/**
 * The die with a sign for each mark. A dropped one is in parentheses, and a double success has two ticks.
 * @param {Die} die
 */
function dieText(die) {
  const { term, value, name, marks } = die;
  const signs = marks.map((mark) => SIGNS[mark] ?? "").join("");
  const twice = term.success?.double && matches(term.success.double, value);
  const text = (name ?? signedValue(die)) + (twice ? signs.replace("✓", "✓✓") : signs);
  return marks.includes("dropped") ? `(${text})` : text;
}
