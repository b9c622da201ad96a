/** A die's values, and what its triggers make of them. */

/** @import { DiceTerm, Trigger } from "./syntax.js" */

// The limit is 100. The rest allows for rounding, which must never refuse what a server accepted.
export const MAX_THROWS_PER_DIE = 100.000_001;

/** @type {(trigger: Trigger, value: number) => boolean} */
export function matches({ cmp, value: bound }, value) {
  if (value === bound) return cmp.endsWith("=");
  return cmp.includes(value < bound ? "<" : ">");
}

/**
 * What a face has more than its value: a Fate die shows -1, 0 and 1 for the faces 1, 2 and 3.
 * @param {{fate: boolean}} die
 */
export const faceOffset = ({ fate }) => (fate ? 2 : 0);

/** @type {(die: {fate: boolean, sides: number}) => [lowest: number, highest: number]} */
export const valueRange = (die) => [1 - faceOffset(die), die.sides - faceOffset(die)];

/** @type {(die: {fate: boolean, sides: number}) => number[]} */
export const valuesOf = (die) => Array.from({ length: die.sides }, (_, nth) => nth + 1 - faceOffset(die));

/**
 * How many faces one die of the term draws on average. Infinity if it never stops.
 * @param {DiceTerm} term
 */
export function expectedThrows(term) {
  const { rerolls, explode, sides } = term;
  if (!rerolls.length && !explode) return 1;
  const values = valuesOf(term);
  const staying = values.filter((value) => !rerolls.some(({ trigger }) => matches(trigger, value)));
  if (!staying.length && !rerolls[0].once) return Infinity;

  /** @param {number[]} some */
  const exploding = (some) => (explode ? some.filter((value) => matches(explode.trigger, value)).length : 0);
  const rerolled = sides - staying.length;
  const [throws, earns] = rerolls[0]?.once
    ? [1 + rerolled / sides, (exploding(staying) * sides + rerolled * exploding(values)) / sides ** 2]
    : [sides / staying.length, exploding(staying) / staying.length];
  return explode?.once ? throws * (1 + earns) : throws / (1 - earns);
}
