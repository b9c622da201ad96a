/** From a round's dice to its result. */

/** @import { Result } from "../types/terning.js" */
/** @import { Pool } from "./pool.js" */
/** @import { DiceTerm, Expression, Selection } from "./syntax.js" */

import { NotationError } from "../errors.js";
import { matches } from "./triggers.js";

/** @param {readonly number[]} values */
export const sumOf = (values) => values.reduce((sum, value) => sum + value, 0);

/** @param {string} name */
export const isRounding = (name) => name === "floor" || name === "ceil" || name === "round";

/** @type {(tree: Expression, pools: Pool[]) => number} */
export const totalOf = (tree, pools) => new RoundTotal(pools).valueOf(tree);

/**
 * @param {Expression} tree
 * @param {Pool[]} pools One for each term, from left to right.
 * @returns {Result}
 */
export function resultOf(tree, pools) {
  const round = new RoundTotal(pools);
  const total = round.valueOf(tree);
  const dice = /** @type {number[]} */ ([]).concat(...pools.map(({ values }) => values));
  const dropped = [...round.dropped].sort((a, b) => a - b);
  return {
    dice,
    per_term: pools.map(({ values }) => values.length),
    dropped,
    changed: round.changed.sort((a, b) => a.position - b.position),
    sum: sumOf(dice) - sumOf(dropped.map((position) => dice[position])),
    total,
  };
}

/** Walks the tree from left to right, and so meets the dice in the order of their positions. */
class RoundTotal {
  /** @type {Set<number>} */
  dropped = new Set();
  /** @type {Result["changed"]} */
  changed = [];
  position = 0;
  termsSeen = 0;

  /** @param {Pool[]} pools */
  constructor(pools) {
    this.pools = pools;
  }

  /** @type {(node: Expression) => number} */
  valueOf(node) {
    const value = this.compute(node);
    if (!Number.isSafeInteger(value)) throw new NotationError("the notation divides by zero or passes 2^53");
    return value + 0; // Turns -0 into 0.
  }

  /** @type {(node: Expression) => number} */
  compute(node) {
    switch (node.type) {
      case "number":
        return node.value;
      case "dice":
        return this.term(node);
      case "negate":
        return -this.valueOf(node.of);
      case "test":
        return Number(matches(node.trigger, this.valueOf(node.of)));
      case "binary":
        return OPERATIONS[node.op](this.valueOf(node.left), this.valueOf(node.right));
      case "group":
        return this.group(node.of, node.select);
      case "call": {
        const { name, of } = node;
        if (name === "alike") {
          this.valueOf(of[0]);
          return mostAlike(this.pools[this.termsSeen - 1].values);
        }
        if (name === "abs") return Math.abs(this.valueOf(of[0]));
        if (name === "min" || name === "max") return Math[name](...of.map((member) => this.valueOf(member)));
        const { left, right } = /** @type {Expression & {type: "binary"}} */ (of[0]);
        return divide(this.valueOf(left), this.valueOf(right), name);
      }
    }
  }

  /** @param {DiceTerm} term */
  term({ rolled, select, success }) {
    if (rolled) this.valueOf(rolled); // Its dice come first.
    const { values, drawn } = this.pools[this.termsSeen++];
    const start = this.position;
    this.position += values.length;
    for (const [place, history] of drawn) this.changed.push({ position: start + place, drawn: history });
    const out = leftOut(values, select);
    for (const place of out) this.dropped.add(start + place);
    const kept = out.size ? values.filter((_, place) => !out.has(place)) : values;
    if (!success) return sumOf(kept);

    const { trigger, double, failure } = success;
    const passed = kept.filter((value) => matches(trigger, value));
    const doubled = double ? passed.filter((value) => matches(double, value)) : [];
    const failed = failure ? kept.filter((value) => matches(failure, value)) : [];
    return passed.length + doubled.length - failed.length;
  }

  /** @type {(members: readonly Expression[], select: Selection | null) => number} */
  group(members, select) {
    const starts = [this.position];
    const values = members.map((member) => {
      const value = this.valueOf(member);
      starts.push(this.position);
      return value;
    });
    const out = leftOut(values, select);
    for (const place of out) {
      for (let position = starts[place]; position < starts[place + 1]; position++) this.dropped.add(position);
    }
    return sumOf(values.filter((_, place) => !out.has(place)));
  }
}

/** @param {number[]} values */
function mostAlike(values) {
  /** @type {Map<number, number>} */
  const seen = new Map();
  for (const value of values) seen.set(value, (seen.get(value) ?? 0) + 1);
  return Math.max(...seen.values());
}

/**
 * The places of the values that a select leaves out. Of equal values the later goes.
 * @type {(values: number[], select: Selection | null) => Set<number>}
 */
function leftOut(values, select) {
  if (!select) return new Set();
  const surplus = Math.max(values.length - select.n, 0);
  const low = select.keep === "high" ? surplus : select.dropLow;
  const high = select.keep === "low" ? surplus : select.dropHigh;
  const places = values.map((_, place) => place);
  const lowest = low ? places.sort((a, b) => values[a] - values[b] || b - a).splice(0, low) : [];
  const highest = high ? places.sort((a, b) => values[b] - values[a] || b - a).splice(0, high) : [];
  return new Set([...lowest, ...highest]);
}

/** @type {Record<"+" | "-" | "*" | "/", (left: number, right: number) => number>} */
const OPERATIONS = {
  "+": (left, right) => left + right,
  "-": (left, right) => left - right,
  "*": (left, right) => left * right,
  "/": (left, right) => divide(left, right, "floor"),
};

/**
 * The rounded quotient. It is worked out from the remainder, which is exact where a floating-point quotient is not.
 * @type {(dividend: number, divisor: number, rounding: "floor" | "ceil" | "round") => number}
 */
export function divide(dividend, divisor, rounding) {
  if (divisor < 0) return divide(-dividend, -divisor, rounding);
  const signedRest = dividend % divisor;
  const floor = (dividend - signedRest) / divisor - Number(signedRest < 0);
  const rest = signedRest < 0 ? signedRest + divisor : signedRest;
  return floor + Number(rounding === "ceil" ? rest > 0 : rounding === "round" && 2 * rest >= divisor);
}
