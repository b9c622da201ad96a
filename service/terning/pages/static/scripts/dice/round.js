/** What the pages say of a round, from the client's marks. */

/** @import { Die as MarkedDie } from "../../../client/dice/marks.js" */
/** @import { DiceTerm, Result } from "../lib/client.js" */
/** @import { Setup, Thrown } from "../types.js" */

import { countsSuccesses, markedRound, signedTerms } from "../../../client/dice/marks.js";
import { diceText, outcomeOf, separatorOf } from "../../../client/line.js";
import { translator } from "../../../client/words.js";
import { parseCanonical } from "../lib/client.js";
import { page } from "../lib/page.js";
import { t } from "../lib/words.js";
import { modifierOf } from "./shape.js";

const MOST_LISTED = 12;
const words = translator(page.language);

/**
 * A die to draw. Its `value` is null before it is thrown.
 * @typedef {Omit<MarkedDie, "value"> & {value: number | null}} Die
 */

/**
 * How many of a term's dice lie ready. A rolled count is not known yet, so it shows its fewest, or one.
 * @param {DiceTerm} term
 */
const unthrownCount = ({ count, rolled, fewest }) => (rolled ? Math.max(fewest, 1) : count);

/**
 * The dice that wait to be thrown.
 * @type {(setup: Setup) => Die[]}
 */
export const unthrownDice = ({ notation }) =>
  signedTerms(parseCanonical(notation).tree).flatMap(({ term, sign }) => {
    const marks = sign < 0 ? ["subtracted"] : sign === 0 ? ["counting"] : [];
    return Array(unthrownCount(term)).fill({ term, value: null, name: null, marks });
  });

/** @type {(setup: Setup, result: Result) => MarkedDie[]} */
export const diceOf = ({ notation, faces }, result) =>
  markedRound(parseCanonical(notation).tree, result, faces).dice;

/**
 * Each round as `3 + 4 = 7`, as `5, (1), 6 → 2` when its total is no sum, or as the names of its faces.
 * @type {(setup: Setup, results: Result[]) => string[]}
 */
export function linesOf({ notation, faces }, results) {
  const { tree } = parseCanonical(notation);
  const modifier = modifierOf(tree);
  /** @param {string[]} dice */
  const added = (dice) => [...dice, ...(modifier ? [modifier] : [])].join(" + ").replaceAll("+ -", "- ");
  return results.map((result) => {
    const round = markedRound(tree, result, faces);
    const outcome = outcomeOf(tree, round, words);
    if (faces) return outcome;
    return modifier === null
      ? `${diceText(round, words)} → ${outcome}`
      : `${diceText(round, words, added)} = ${outcome}`;
  });
}

/**
 * What a round came to: its row in the table, the names of its faces, or its total in words.
 * @type {(roll: Pick<Thrown, "notation" | "faces" | "landed" | "results">, index: number) => string}
 */
export function resultText({ notation, faces, landed, results }, index) {
  const { tree } = parseCanonical(notation);
  const round = markedRound(tree, /** @type {Result[]} */ (results)[index], faces);
  return landed?.[index] ?? (faces ? diceText(round, words, listed) : outcomeOf(tree, round, words));
}

/**
 * Of a roll of one round: its number, which for a test is what was tested, and any row or verdict beside that.
 * @type {(roll: Thrown) => {total: number | null, outcome?: string, successes?: string}}
 */
export function scoreOf({ notation, faces, landed, results }) {
  if (results?.length !== 1) return { total: null };
  const { tree } = parseCanonical(notation);
  const { total, tested } = markedRound(tree, results[0], faces);
  const verdict = tested === null ? undefined : t(total ? "die.success" : "die.failure");
  const successes = countsSuccesses(tree) ? words("line.successes", { count: total }) : undefined;
  return { total: faces ? null : (tested ?? total), outcome: landed?.[0] ?? verdict, successes };
}

/**
 * A whole roll in a few characters, for a list.
 * @param {Thrown} roll
 */
export function glimpseOf(roll) {
  if (!roll.results) return "";
  const { tree } = parseCanonical(roll.notation);
  if (roll.results.length === 1)
    return diceText(markedRound(tree, roll.results[0], roll.faces), words, listed);
  const rounds = roll.results.slice(0, MOST_LISTED + 1).map((_, index) => resultText(roll, index));
  return listed(rounds, separatorOf(roll, tree));
}

/**
 * The first few items, and an ellipsis for any more.
 * @param {(string | number)[]} items
 */
export const listed = (items, separator = ", ") =>
  items.slice(0, MOST_LISTED).join(separator) + (items.length > MOST_LISTED ? " …" : "");

/**
 * A roll's name and label.
 * @param {{player?: string | null, label?: string | null}} roll
 */
export const captionOf = ({ player, label }) => [player, label].filter(Boolean).join(" · ");

/**
 * A throw's place in its turn, or false where there is no turn to speak of.
 * @param {Thrown} roll
 */
export function turnText({ throw: count, max_throws: max, rounds }) {
  return max && rounds === 1 ? t("turn.throw_of", { count, max }) : count > 1 && t("turn.throw", { count });
}
