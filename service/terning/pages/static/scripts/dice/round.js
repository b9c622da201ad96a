/** What can be read off the dice of a round. `api/marks.py` reads the same for pages without scripts. */

/** @import { Result, DiceTerm } from "../lib/client.js" */
/** @import { Setup, Thrown } from "../types.js" */

import { firstBatch, matches, parseCanonical, sumOf } from "../lib/client.js";
import { t } from "../lib/words.js";
import { signedTerms } from "./shape.js";

const MOST_LISTED = 12;

/**
 * @typedef {object} Die
 * @property {number | null} value Null before it is thrown.
 * @property {DiceTerm} term
 * @property {string[]} marks What happened to it. Each has a `die.*` text.
 * @property {boolean} [counting] Whether it says how many dice follow.
 * @property {boolean} [named] Whether its faces have names.
 * @property {string} [name] The name of the face that it shows.
 * @property {number[]} [drawn] All that was thrown for a die that changed.
 */

/**
 * How many of a term's dice lie ready. A rolled count is not known yet, so it shows its fewest, or one.
 * @param {DiceTerm} term
 */
export const unthrownCount = ({ count, rolled, fewest }) => (rolled ? Math.max(fewest, 1) : count);

/**
 * The first `limit` dice of a round, or with no round the dice that wait to be thrown.
 * @param {Setup} setup
 * @param {Result | null} round
 * @returns {Die[]}
 */
export function diceOf({ notation, faces }, round, limit = Infinity) {
  const dropped = new Set(round?.dropped);
  const changed = new Map(round?.changed.map(({ position, drawn }) => [position, drawn]));
  /** @type {Die[]} */
  const dice = [];
  signedTerms(parseCanonical(notation).tree).forEach(({ term, sign, counting }, termIndex) => {
    const [start, size] = [dice.length, round?.per_term[termIndex] ?? unthrownCount(term)];
    const values = round?.dice.slice(start, start + size) ?? [];
    const naturals = values.map((value, index) => changed.get(start + index)?.at(-1) ?? value);
    const first = firstBatch(term, naturals);
    for (let index = 0; index < size && dice.length < limit; index++) {
      const position = dice.length;
      const value = round?.dice[position] ?? null;
      const drawn = changed.get(position);
      const marks = value === null ? [] : changesTo(term, value, drawn ?? [value], index >= first);
      if (sign < 0) marks.unshift("subtracted");
      if (dropped.has(position)) marks.push("dropped");
      dice.push({
        value,
        term,
        marks,
        drawn,
        counting,
        named: Boolean(faces),
        name: faces?.[Number(value) - 1],
      });
    }
  });
  return dice;
}

/**
 * @param {DiceTerm} term
 * @param {number} value
 * @param {number[]} drawn
 * @param {boolean} extra Whether an explosion added this die.
 */
function changesTo({ rerolls, explode }, value, drawn, extra) {
  const rerolled = rerolls.some(({ trigger }) => matches(trigger, drawn[0]));
  const stands = (/** @type {number} */ face) => !rerolls.some(({ trigger }) => matches(trigger, face));
  const face = Number(rerolled && rerolls[0].once ? drawn[1] : drawn.find(stands));
  const exploded = explode !== null && matches(explode.trigger, face) && !(extra && explode.once);
  const adjusted = value !== face && !(exploded && explode.compound);
  return Object.entries({ rerolled, adjusted, exploded }).flatMap(([mark, applies]) =>
    applies ? [mark] : [],
  );
}

/**
 * The dice that are added up, less those that are subtracted.
 * @param {Die[]} dice
 */
export const signedSum = (dice) =>
  sumOf(
    dice
      .filter(({ marks, counting }) => !counting && !marks.includes("dropped"))
      .map(({ value, marks }) => (marks.includes("subtracted") ? -Number(value) : Number(value))),
  );

/**
 * A die in a line of text. A dropped one stands in parentheses.
 * @param {Die} die
 */
function dieText({ value, name, marks }) {
  const text = name ?? String(marks.includes("subtracted") ? -Number(value) : value);
  return marks.includes("dropped") ? `(${text})` : text;
}

/**
 * A round as `3 + 4 = 7`, as `5, (1), 6 → 2` when its total is no sum, or as the names of its faces.
 * @param {Setup} setup
 * @param {Result} round
 * @param {number | null} modifier
 */
export function lineOf(setup, round, modifier) {
  const parts = diceOf(setup, round).map(dieText);
  if (setup.faces) return parts.join(", ");
  if (modifier === null) return `${parts.join(", ")} → ${round.total}`;
  if (modifier !== 0) parts.push(String(modifier));
  return `${parts.join(" + ").replaceAll("+ -", "- ")} = ${round.total}`;
}

/**
 * What a round came to: its row in the table, the names of its faces, or its total.
 * @param {Thrown} roll
 * @param {number} index
 * @param {(total: number) => string} write
 */
export function resultText({ faces, landed, results }, index, write = String) {
  const { dice, total } = /** @type {Result[]} */ (results)[index];
  return landed?.[index] ?? (faces ? listed(dice.map((value) => faces[value - 1])) : write(total));
}

/**
 * A whole roll in a few characters, for a list.
 * @param {Thrown} roll
 */
export function glimpseOf(roll) {
  if (!roll.results) return "";
  if (roll.results.length === 1) return listed(diceOf(roll, roll.results[0], MOST_LISTED + 1).map(dieText));
  const rounds = roll.results.slice(0, MOST_LISTED + 1).map((_, index) => resultText(roll, index));
  return listed(rounds, roll.faces || roll.bands ? "; " : ", ");
}

/** @param {string[]} items */
const listed = (items, separator = ", ") =>
  items.slice(0, MOST_LISTED).join(separator) + (items.length > MOST_LISTED ? " …" : "");

/**
 * A throw's place in its turn, or false where there is no turn to speak of.
 * @param {Thrown} roll
 */
export function turnText({ throw: count, max_throws: max, rounds }) {
  return max && rounds === 1 ? t("turn.throw_of", { count, max }) : count > 1 && t("turn.throw", { count });
}
