/** Pearson's chi-square test, with the server's pooling and verdicts, for rolls that it may never have seen. */

/** @import { Chance, Verdict } from "../types.js" */

import { sumOf } from "../lib/client.js";

/** @typedef {{observed: number, expected: number}} Cell */

// A cell should expect 5. Three cells of 10/6 do, however the floats round.
const ENOUGH = 5 - 1e-6;
const UNUSUAL = 0.01;
const VERY_UNUSUAL = 0.0001;

/**
 * @param {number[]} totals
 * @param {Pick<Chance, "total" | "probability">[]} distribution
 */
export function compare(totals, distribution) {
  const byTotal = new Map(
    distribution.map(({ total, probability }) => [
      total,
      { total, probability, observed: 0, expected: probability * totals.length },
    ]),
  );
  for (const total of totals) {
    // The odds of exploding dice are cut off somewhere, and a total may lie beyond.
    const row = byTotal.get(total) ?? { total, probability: 0, observed: 0, expected: 0 };
    byTotal.set(total, row);
    row.observed++;
  }
  const rows = [...byTotal.values()].sort((a, b) => a.total - b.total);
  const cells = pooled(rows);
  const statistic = cells.reduce(
    (sum, { observed, expected }) => sum + (observed - expected) ** 2 / expected,
    0,
  );
  const pValue = cells.length < 2 ? null : upperTail(statistic, cells.length - 1);
  return { rows, pValue, verdict: verdictOf(pValue, rows) };
}

/**
 * Whether so many throws of fair dice are enough for a verdict.
 * @param {Pick<Chance, "probability">[]} distribution
 * @param {number} count
 */
export function canJudge(distribution, count) {
  const rows = distribution.map(({ probability }) => ({ observed: 0, expected: probability * count }));
  return pooled(rows).length > 1 && verdictOf(1, rows) !== "too_few";
}

/**
 * The rows, with neighbours joined until they expect enough. What is left at the end joins the last of them.
 * @param {Cell[]} rows
 */
function pooled(rows) {
  /** @type {Cell[]} */
  const cells = [];
  let open = { observed: 0, expected: 0 };
  for (const { observed, expected } of rows) {
    open.observed += observed;
    open.expected += expected;
    if (open.expected >= ENOUGH) {
      cells.push(open);
      open = { observed: 0, expected: 0 };
    }
  }
  const last = cells.at(-1);
  if (last) {
    last.observed += open.observed;
    last.expected += open.expected;
  }
  return cells;
}

/**
 * The chance of a statistic this large. With x half of it, each two degrees of freedom add one term
 * x^k e^-x / k!, where k is whole for even degrees and ends in a half for odd ones.
 * @param {number} statistic
 * @param {number} freedom
 */
function upperTail(statistic, freedom) {
  const x = statistic / 2;
  if (x === 0) return 1;
  const odd = freedom % 2 === 1;
  let tail = odd ? erfc(Math.sqrt(x)) : 0;
  let logTerm = odd ? Math.log(2 * Math.sqrt(x / Math.PI)) - x : -x;
  for (let k = odd ? 0.5 : 0; k < freedom / 2; k++) {
    tail += Math.exp(logTerm);
    logTerm += Math.log(x / (k + 1));
  }
  return Math.min(tail, 1);
}

/**
 * The complementary error function, by a series of positive terms. Past 6, it is below a float's precision.
 * @param {number} z
 */
function erfc(z) {
  if (z > 6) return 0;
  let sum = 0;
  for (let term = z, n = 1; sum + term !== sum; term *= (2 * z * z) / (2 * n++ + 1)) sum += term;
  return Math.max(0, 1 - (2 / Math.sqrt(Math.PI)) * Math.exp(-z * z) * sum);
}

/**
 * The verdict on a p-value. Pooling hides a loaded face among its neighbours, so where most throws are expected
 * in cells that had to be pooled, finding nothing says nothing.
 * @param {number | null} pValue
 * @param {Cell[]} rows
 * @returns {Verdict}
 */
function verdictOf(pValue, rows) {
  if (pValue === null) return "too_few";
  if (pValue < VERY_UNUSUAL) return "very_unusual";
  if (pValue < UNUSUAL) return "unusual";
  const due = rows.map(({ expected }) => expected);
  return sumOf(due.filter((expected) => expected < ENOUGH)) > sumOf(due) / 2 ? "too_few" : "consistent";
}
