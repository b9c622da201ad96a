/** A die's values, and what its triggers make of them. */

/** @import { DiceTerm, Die, Trigger } from "./syntax.js" */

// The limit is 100. The rest allows for rounding, which must never refuse what a server accepted.
export const MAX_THROWS_PER_DIE = 100.000_001;

/** @type {(trigger: Trigger, value: number) => boolean} */
export function matches({ cmp, value: bound }, value) {
  if (value === bound) return cmp.endsWith("=");
  return cmp.includes(value < bound ? "<" : ">");
}

/** What a face shows. @type {(die: Die, face: number) => number} */
export const valueAt = ({ listed, offset }, face) => (listed ? listed[face - 1] : face + offset);

/** The first face that shows the value. @type {(die: Die, value: number) => number} */
export const faceOf = ({ listed, offset }, value) => (listed ? listed.indexOf(value) + 1 : value - offset);

/** @type {(die: Die) => [lowest: number, highest: number]} */
export const valueRange = ({ listed, offset, sides }) =>
  listed ? [Math.min(...listed), Math.max(...listed)] : [1 + offset, sides + offset];

/** What each face shows, from face 1. @type {(die: Die) => number[]} */
export const valuesOf = (die) => Array.from({ length: die.sides }, (_, nth) => valueAt(die, nth + 1));

/** The value, held within the term's `min` and `max`. @type {(term: DiceTerm, value: number) => number} */
export const clamp = ({ min, max }, value) => Math.min(Math.max(value, min ?? -Infinity), max ?? Infinity);

/**
 * How many of a round's dice no explosion added, given the value that was last thrown for each.
 * @type {(term: DiceTerm, naturals: readonly number[]) => number}
 */
export function firstBatch({ count, rolled, explode }, naturals) {
  if (!rolled || !explode || explode.compound) return Math.min(count, naturals.length);
  let first = naturals.length;
  for (let at = 0; at < (explode.once ? first : naturals.length); at++) {
    if (matches(explode.trigger, naturals[at])) first--;
  }
  return first;
}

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
