/** What a server says of notation that the grammar allows: it refuses some, and asks what others mean. */

/** @import { DiceTerm, Expression, Notation, Trigger } from "./syntax.js" */

import { dieBounds, isComputable, keptOf, nodesOf, score, tellingValues } from "./bounds.js";
import { isRounding, sumOf } from "./total.js";
import { matches, valueRange, valuesOf } from "./triggers.js";

const DIGIT_DICE = [66, 666];

/**
 * Why a server refuses the notation, with `strict` or without, if it does.
 * @type {(notation: Notation) => string | undefined}
 */
export function faultOf({ tree, terms }) {
  const fault = [...terms.map(termFault), ...nodesOf(tree).map(nodeFault)].find(Boolean);
  return fault ?? (isComputable(tree) ? undefined : "it may divide by zero, or pass 2^53");
}

/** @param {Expression} node */
function nodeFault(node) {
  if ((node.type === "group" || node.type === "dice") && node.select) {
    const pool = node.type === "group" ? node.of.length : node.fewest;
    const kept = keptOf(node.select, pool);
    if (kept < 1 || kept > pool) return "it must keep at least one, and at most all";
  }
  if (node.type !== "call" || !isRounding(node.name)) return;
  for (let [step] = node.of; step.type === "binary"; step = step.left) {
    const { left } = step;
    if (left.type !== "binary" || left.enclosed || "+-".includes(left.op)) return;
    if (left.op === "/") return `${node.name} takes one division`;
  }
}

/** @param {DiceTerm} term */
function termFault(term) {
  const { rerolls, explode, min, max, success } = term;
  const [lowest, highest] = valueRange(term);
  if (min !== null && max !== null && min > max) return "its min is above its max";
  const faults = [
    ...rerolls.map(({ trigger }) => triggerFault(term, trigger, lowest)),
    explode && triggerFault(term, explode.trigger, highest),
  ];
  return faults.find(Boolean) ?? (success ? countFault(term, success) : undefined);
}

/** @type {(term: DiceTerm, trigger: Trigger, byDefault: number) => string | undefined} */
function triggerFault(term, trigger, byDefault) {
  const faces = facesMatching(term, trigger);
  if (!faces.length) return `no face is ${trigger.cmp}${trigger.value}`;
  if (faces.every((value) => value === byDefault) && ["<", ">"].includes(trigger.cmp))
    return `${trigger.cmp}${trigger.value} takes in only ${byDefault}`;
}

/** @type {(term: DiceTerm, success: NonNullable<DiceTerm["success"]>) => string | undefined} */
function countFault(term, { trigger, double, failure }) {
  if (hasConstantCount(term, trigger) && !valueRange(term).includes(trigger.value))
    return "every face or no face would count; to test the total, put the dice in parentheses";
  const triggers = [trigger, double, failure];
  const values = tellingValues(dieBounds(term), triggers);
  if (double && values.every((value) => score(term, value) < 2)) return "no success would count twice";
  if (!failure) return;
  if (!term.explode?.compound && !facesMatching(term, failure).length) return "no face is a failure";
  values.push(...tellingValues(valueRange(term), triggers));
  if (values.some((value) => matches(trigger, value) && matches(failure, value)))
    return "a die could be both a success and a failure";
}

/**
 * Why people mean different things by the term, if they may. `count(…)` settles what a comparison does.
 * @type {(term: DiceTerm, place: {inCount: boolean, afterDice: boolean, inBraces: boolean}) => string | undefined}
 */
export function doubtOf(term, { inCount, afterDice, inBraces }) {
  const { count, sides, select, success } = term;
  if (DIGIT_DICE.includes(sides) && !inBraces) return `a d${sides} may be one die, or a die for each digit`;
  if (afterDice && select?.keep && select.n === count)
    return "its keep may be meant for the dice before it too";
  if (success && !inCount && (hasConstantCount(term, success.trigger) || mayTestTotal(term, success.trigger)))
    return `it may count dice, as count(${term.notation}) does, or test their total`;
}

/**
 * Whether the dice are plain, and a test of their total would neither nearly always nor nearly never pass.
 * Dice with other values than 1 and up are left to the server.
 * @type {(term: DiceTerm, trigger: Trigger) => boolean}
 */
function mayTestTotal(term, trigger) {
  const { count, sides, fate, custom, rolled, rerolls, explode, min, max, select, success } = term;
  const others = [rolled, ...rerolls, explode, min, max, select, success?.double, success?.failure];
  if (count < 2 || others.some((modifier) => modifier !== null)) return false;
  if (fate || custom) return true;
  const { value } = trigger;
  /** @param {number} total Up to the sides, where at most this total has C(total, count) ways. */
  function atMost(total) {
    let chance = 1;
    for (let nth = 0; nth < count; nth++) chance *= Math.max(total - nth, 0) / (nth + 1) / sides;
    return chance;
  }
  const [below, upTo] = [atMost(value - 1), atMost(value)];
  const chance = sumOf([below, upTo - below, 1 - upTo].filter((_, nth) => matches(trigger, value - 1 + nth)));
  // The margin makes a chance of just 5% a doubt, however it was rounded.
  return Math.min(chance, 1 - chance) > 0.05 - 1e-9;
}

/** @type {(term: DiceTerm, trigger: Trigger) => boolean} */
function hasConstantCount(term, trigger) {
  if (term.explode ? term.explode.compound : term.count === 1) return false;
  return [0, term.sides].includes(facesMatching(term, trigger).length);
}

/** @type {(term: DiceTerm, trigger: Trigger) => number[]} */
const facesMatching = (term, trigger) => valuesOf(term).filter((value) => matches(trigger, value));
