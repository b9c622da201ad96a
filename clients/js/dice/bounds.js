/** The intervals that values lie in, worked out without rolling. An end is infinite where explosions leave it open. */

/** @import { DiceTerm, Expression, Selection, Trigger } from "./syntax.js" */

import { divide, isRounding, sumOf } from "./total.js";
import { clamp, matches, valueRange, valuesOf } from "./triggers.js";

/** @typedef {[low: number, high: number]} Interval */

// For the limit on values, an exploding die counts as this many dice.
const EXPLOSION_ALLOWANCE = 10_000;
// A divisor this large gives every finite dividend the quotient that it tends to.
const HUGE = 2 ** 55;

/** Whether no divisor can be zero, and no part of the total can reach 2^53. @param {Expression} tree */
export function isComputable(tree) {
  /** @param {DiceTerm} term */
  function withAllowance(term) {
    const largest = Math.max(term.sides, ...valueRange(term).map(Math.abs), term.min ?? 0);
    const reach = term.count * EXPLOSION_ALLOWANCE * largest;
    return span(termBounds(term).map((end) => (Number.isFinite(end) ? end : Math.sign(end) * reach)));
  }
  return (
    !boundsOf(tree).some(Number.isNaN) &&
    !boundsOf(tree, withAllowance, Number.MAX_SAFE_INTEGER).some(Number.isNaN)
  );
}

/**
 * The values that one die of the pool can end up with, after any compounding and clamps.
 * @param {DiceTerm} term
 */
export function dieBounds(term) {
  const { stops, explodes } = landings(term);
  const [low, high] = term.explode?.compound
    ? chainBounds(term, (value) => value)
    : span([...stops, ...explodes]);
  const penalty = explodes.length && term.explode?.penetrate && !term.explode.compound ? 1 : 0;
  return span([clamp(term, low - penalty), clamp(term, high)]);
}

/**
 * Values of the interval that between them show every way in which the triggers can come out.
 * @type {(interval: Interval, triggers: (Trigger | null)[]) => number[]}
 */
export const tellingValues = ([low, high], triggers) =>
  triggers
    .flatMap((trigger) => (trigger ? [trigger.value - 1, trigger.value, trigger.value + 1] : []))
    .map((value) => Math.min(Math.max(value, low), high));

/**
 * What a kept die of this value adds to its term.
 * @type {(term: DiceTerm, value: number) => number}
 */
export function score({ success }, value) {
  if (!success) return value;
  /** @param {Trigger | null} trigger */
  const meets = (trigger) => Number(trigger !== null && matches(trigger, value));
  return meets(success.trigger) * (1 + meets(success.double)) - meets(success.failure);
}

/** @type {(select: Selection | null, pool: number) => number} */
export const keptOf = (select, pool) =>
  select?.keep ? select.n : pool - (select?.dropHigh ?? 0) - (select?.dropLow ?? 0);

/**
 * The node's lowest and highest value. Both are NaN if some part may divide by zero or pass the limit.
 * @type {(node: Expression, ofTerm?: (term: DiceTerm) => Interval, limit?: number) => Interval}
 */
export function boundsOf(node, ofTerm = termBounds, limit = Infinity) {
  const parts = childrenOf(node).map((child) => boundsOf(child, ofTerm, limit));
  if (parts.flat().some(Number.isNaN)) return [NaN, NaN];
  const interval = node.type === "dice" ? ofTerm(node) : combine(node, parts);
  return interval.every((end) => Math.abs(end) <= limit) ? interval : [NaN, NaN];
}

/**
 * The nodes straight below this one. Those of a rounded division are its dividend and its divisor.
 * @type {(node: Expression) => readonly Expression[]}
 */
function childrenOf(node) {
  if (node.type === "dice") return node.rolled ? [node.rolled] : [];
  if (node.type === "binary") return [node.left, node.right];
  if (node.type === "call" && isRounding(node.name)) return childrenOf(node.of[0]);
  return "of" in node ? [node.of].flat() : [];
}

/** The node and all below it. @type {(node: Expression) => Expression[]} */
export const nodesOf = (node) => [node, ...childrenOf(node).flatMap(nodesOf)];

/** @type {(node: Exclude<Expression, DiceTerm>, parts: Interval[]) => Interval} */
function combine(node, parts) {
  if (node.type === "number") return [node.value, node.value];
  const [first, second] = parts;
  const [low, high] = first;
  /** @type {(pick: (sorted: number[]) => number) => Interval} */
  const fromEnds = (pick) => span([0, 1].map((end) => pick(parts.map((part) => part[end]).sort(ascending))));
  switch (node.type) {
    case "negate":
      return [-high, -low];
    case "test":
      return span(tellingValues(first, [node.trigger]).map((total) => Number(matches(node.trigger, total))));
    case "binary":
      if (node.op === "+") return [low + second[0], high + second[1]];
      if (node.op === "-") return [low - second[1], high - second[0]];
      return node.op === "*" ? times(first, second) : over(first, second, "floor");
    case "group": {
      const kept = keptOf(node.select, parts.length);
      const start = node.select?.keep === "high" ? parts.length - kept : (node.select?.dropLow ?? 0);
      return fromEnds((ends) => sumOf(ends.slice(start, start + kept)));
    }
    case "call":
      if (isRounding(node.name)) return over(first, second, node.name);
      if (node.name === "alike") {
        const { count, sides } = /** @type {DiceTerm} */ (node.of[0]);
        return [Math.ceil(count / sides), count];
      }
      if (node.name === "abs") return [Math.max(low, -high, 0), Math.max(high, -low)];
      return fromEnds((ends) => ends[node.name === "min" ? 0 : ends.length - 1]);
  }
}

/** @type {(one: number, other: number) => number} */
const ascending = (one, other) => Number(one > other) - Number(one < other);

/** @type {(values: number[]) => Interval} */
const span = (values) => [Math.min(...values), Math.max(...values)];

/** The product's interval. Zero times an open end is zero. @type {(left: Interval, right: Interval) => Interval} */
const times = (left, right) => span(left.flatMap((a) => right.map((b) => (a && b ? a * b : 0))));

/** @type {(dividend: Interval, divisor: Interval, rounding: "floor" | "ceil" | "round") => Interval} */
function over(dividend, divisor, rounding) {
  if (divisor[0] <= 0 && divisor[1] >= 0) return [NaN, NaN];
  const ends = divisor.map((end) => Math.min(Math.max(end, -HUGE), HUGE));
  return span(
    dividend.flatMap((a) => ends.map((b) => (Number.isFinite(a) ? divide(a, b, rounding) : a * b))),
  );
}

/** @type {(term: DiceTerm) => Interval} */
function termBounds(term) {
  const { fewest, count, sides, explode, select, success } = term;
  if (term.unique) return [(count * (count + 1)) / 2, (count * (2 * sides - count + 1)) / 2];
  const grows = explode && !explode.compound;
  if (grows && !select)
    return times(
      [fewest, count],
      chainBounds(term, (value) => score(term, clamp(term, value))),
    );
  const die = dieBounds(term);
  const scores = success
    ? tellingValues(die, Object.values(success)).map((value) => score(term, value))
    : die;
  const extra = grows && !select?.keep ? (explode.once ? count : Infinity) : 0;
  return times([keptOf(select, fewest), keptOf(select, count) + extra], span(scores));
}

/** The values that rerolls can leave a die with: those that stop, and those that explode. @param {DiceTerm} term */
function landings(term) {
  const left = valuesOf(term).filter((value) =>
    term.rerolls.every(({ once, trigger }) => once || !matches(trigger, value)),
  );
  /** @param {number} value */
  const earns = (value) => term.explode && matches(term.explode.trigger, value);
  return { stops: left.filter((value) => !earns(value)), explodes: left.filter(earns) };
}

/**
 * What one die and all the extra dice that it earns can be worth together.
 * @type {(term: DiceTerm, worth: (value: number) => number) => Interval}
 */
function chainBounds(term, worth) {
  const { stops, explodes } = landings(term);
  if (!explodes.length) return span(stops.map(worth));
  /** @param {number[]} values */
  const asExtra = (values) => span(values.map((value) => worth(value - (term.explode?.penetrate ? 1 : 0))));
  const once = term.explode?.once;
  const chain = [
    span(explodes.map(worth)),
    times([0, once ? 0 : Infinity], asExtra(explodes)),
    asExtra(once ? [...stops, ...explodes] : stops),
  ];
  return span([...stops.map(worth), ...[0, 1].map((end) => sumOf(chain.map((part) => part[end])))]);
}
