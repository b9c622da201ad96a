/** The odds of plain dice, worked out here so that they need no network, and what follows from any odds. */

/** @import { Band, Chance, Odds } from "../types.js" */
/** @import { Plain } from "./shape.js" */

import { landed, pause, sumOf } from "../lib/client.js";

// Both 1000d100 and 100d1000 fit, as they do on the server.
const MOST_TOTALS = 100_000;
// A pause lets the page draw itself and answer taps.
const STEPS_BETWEEN_PAUSES = 2_000_000;
// How far a sum of probabilities may be from its exact value.
const ROUNDING = 1e-10;

/**
 * The odds, or null when there are too many totals to list.
 * @param {Plain} plain
 * @returns {Promise<Odds | null>}
 */
export async function plainOdds({ count, sides, modifier }) {
  const size = count * (sides - 1) + 1;
  if (size > MOST_TOTALS) return null;
  let chances = new Float64Array(size);
  let next = new Float64Array(size);
  chances[0] = 1;
  for (let dice = 1; dice <= count; dice++) {
    // One more die averages a window of `sides` totals. Only the rising half is summed, and then mirrored:
    // on the falling side, subtracting from the window would cancel away the tail's small values.
    const last = dice * (sides - 1);
    let window = 0;
    for (let index = 0; index <= last / 2; index++) {
      window += chances[index] - (index >= sides ? chances[index - sides] : 0);
      next[index] = next[last - index] = window / sides;
    }
    [chances, next] = [next, chances];
    if (dice % Math.ceil(STEPS_BETWEEN_PAUSES / size) === 0) await pause(0);
  }
  const distribution = new Array(size);
  let atLeast = 0;
  for (let index = size - 1; index >= 0; index--) {
    atLeast += chances[index];
    distribution[index] = { total: count + modifier + index, probability: chances[index], at_least: atLeast };
  }
  return { mean: (count * (sides + 1)) / 2 + modifier, distribution };
}

/**
 * The chance of each total or a lower one. It is summed from below, since 1 less "at least" loses the small ones.
 * @param {Pick<Chance, "probability">[]} distribution
 */
export function atMost(distribution) {
  let sum = 0;
  return distribution.map(({ probability }) => (sum += probability));
}

/**
 * Five figures that sum up a distribution. Where exactly half lies on each side, the median is midway.
 * @param {Pick<Odds, "min" | "max"> & {distribution: Pick<Chance, "total" | "probability">[]}} odds
 */
export function figuresOf({ distribution, min, max }) {
  const mean = sumOf(distribution.map(({ total, probability }) => total * probability));
  const variance = sumOf(distribution.map(({ total, probability }) => (total - mean) ** 2 * probability));
  const sums = atMost(distribution);
  const reaching = (/** @type {number} */ part) => distribution[sums.findIndex((sum) => sum > part)].total;
  return {
    lowest: min === null ? -Infinity : (min ?? distribution[0].total),
    highest: max === null ? Infinity : (max ?? distribution[distribution.length - 1].total),
    mean,
    median: (reaching(0.5 - ROUNDING) + reaching(0.5 + ROUNDING)) / 2,
    stdev: Math.sqrt(variance),
  };
}

/**
 * The chance of each name in a table, in the table's order. Rows that share a name are one outcome.
 * @param {Band[]} bands
 * @param {Odds} odds
 */
export function outcomeOdds(bands, { distribution }) {
  const chances = new Map(bands.map(({ name }) => [name, 0]));
  const totals = distribution.map(({ total }) => total);
  landed(bands, totals).forEach((name = "", index) => {
    chances.set(name, (chances.get(name) ?? 0) + distribution[index].probability);
  });
  return [...chances].map(([name, probability]) => ({ name, probability }));
}
