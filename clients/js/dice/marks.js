/** What happened to each die of a round. `terning/dice/marks.py` works out the same. */

/** @import * as Public from "../types/terning.js" */
/** @import { Mark, Result } from "../types/terning.js" */
/** @import { DiceTerm, Expression } from "./syntax.js" */

import { parseCanonical } from "./notation.js";
import { totalOf } from "./total.js";
import { firstBatch, matches } from "./triggers.js";

/**
 * @typedef {object} Die
 * @property {DiceTerm} term
 * @property {number} value
 * @property {string | null} name
 * @property {string[]} marks The public ones, `adjusted` if a rule changed its value, and `counting` in a rolled count.
 * @property {number[]} [drawn] All that was thrown for a die that changed.
 *
 * @typedef {object} Round
 * @property {Die[]} dice
 * @property {number} total
 * @property {number | null} tested What a test held against its target: 17 where `1d20+5>=15` threw a 12.
 */

/**
 * @param {string} mark
 * @returns {mark is Mark}
 */
const isPublic = (mark) => mark !== "adjusted" && mark !== "counting";

/** @type {typeof Public.marks} */
export function marks({ notation, results, omitted, faces, held }) {
  if (!notation || !results)
    throw new TypeError(`this roll has no dice to mark: its \`omitted\` is ${omitted}`);
  const { tree } = parseCanonical(notation);
  const rounds = results.map((result) => {
    const { dice, total, tested } = markedRound(tree, result, faces, held ?? []);
    const shown = dice.map(({ term, value, name, marks }) => ({
      value,
      sides: term.sides,
      marks: marks.filter(isPublic),
      name,
      ...(marks.includes("counting") && { counting: true }),
    }));
    return { dice: shown, total, ...(tested !== null && { tested }) };
  });
  return { rounds };
}

/** @type {(tree: Expression, result: Result, faces?: readonly string[], held?: readonly number[]) => Round} */
export function markedRound(tree, result, faces, held = []) {
  const [dropped, isHeld] = [new Set(result.dropped), new Set(held)];
  const changed = new Map(result.changed.map(({ position, drawn }) => [position, drawn]));
  /** @type {Die[]} */
  const dice = [];
  const pools = signedTerms(tree).map(({ term, sign }, nth) => {
    const start = dice.length;
    const values = result.dice.slice(start, start + result.per_term[nth]);
    const naturals = values.map((value, index) => changed.get(start + index)?.at(-1) ?? value);
    const first = firstBatch(term, naturals);
    values.forEach((value, index) => {
      const position = start + index;
      const drawn = changed.get(position);
      const count = dropped.has(position) ? null : term.success;
      const applies = {
        subtracted: sign < 0,
        ...changesTo(term, value, drawn ?? [value], index >= first),
        success: count && matches(count.trigger, value),
        failure: count?.failure && matches(count.failure, value),
        dropped: dropped.has(position),
        held: isHeld.has(position),
        counting: sign === 0,
      };
      const marks = Object.entries(applies).flatMap(([mark, found]) => (found ? [mark] : []));
      dice.push({ term, value, name: faces?.[value - 1] ?? null, marks, drawn });
    });
    return { values, drawn: new Map() };
  });
  return { dice, total: result.total, tested: tree.type === "test" ? totalOf(tree.of, pools) : null };
}

/** @type {(term: DiceTerm, value: number, drawn: number[], added: boolean) => Record<string, boolean>} */
function changesTo({ rerolls, explode }, value, drawn, added) {
  const stands = (/** @type {number} */ face) => !rerolls.some(({ trigger }) => matches(trigger, face));
  const rerolled = !stands(drawn[0]);
  const face = Number(rerolled && rerolls[0].once ? drawn[1] : drawn.find(stands));
  const exploded = explode !== null && matches(explode.trigger, face) && !(added && explode.once);
  return { added, rerolled, adjusted: value !== face && !(exploded && explode.compound), exploded };
}

/** @param {Die} die */
export const signedValue = ({ value, marks }) => (marks.includes("subtracted") ? -value : value);

/**
 * The terms in the order of `per_term`, each with 1, -1 if it is subtracted, or 0 in a rolled count.
 * @param {Expression} tree
 * @returns {{term: DiceTerm, sign: number}[]}
 */
export function signedTerms(tree, outerSign = 1) {
  return addends(tree, outerSign).flatMap(({ node, sign }) => {
    if (node.type === "dice")
      return [...(node.rolled ? signedTerms(node.rolled, 0) : []), { term: node, sign }];
    if (node.type === "number") return [];
    const parts = node.type === "binary" ? [node.left, node.right] : [node.of].flat();
    return parts.flatMap((part) => signedTerms(part, sign));
  });
}

/**
 * Whether the total is a number of successes, as in 5d10>=8.
 * @param {Expression} tree
 */
export const countsSuccesses = (tree) =>
  addends(tree).every(({ node }) => node.type === "dice" && node.success);

/**
 * The parts that a tree adds up, each with its sign.
 * @param {Expression} node
 * @returns {{node: Expression, sign: number}[]}
 */
export function addends(node, sign = 1) {
  if (node.type === "negate") return addends(node.of, -sign);
  if (node.type !== "binary" || (node.op !== "+" && node.op !== "-")) return [{ node, sign }];
  return [...addends(node.left, sign), ...addends(node.right, node.op === "-" ? -sign : sign)];
}
