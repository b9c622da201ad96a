/** Bands, which name ranges of a roll's totals. */

/** @import { Band } from "./types/terning.js" */

const WRITTEN = /^\s*(?:([-+]?\d+)|([-+]?\d+)?\s*\.\.\s*([-+]?\d+)?)\s*$/;

/**
 * A band as it is signed, from an object or from a link's text, such as `7..9:Partial`.
 * @type {(band: Band | string) => Band}
 */
export function readBand(band) {
  if (typeof band !== "string") return signed(band.min, band.max, band.name);
  const [totals, ...name] = band.split(":");
  const [written, only, min = only, max = only] = WRITTEN.exec(totals.replaceAll("−", "-")) ?? [];
  if (!written || !name.length)
    throw new TypeError("a band is written as 7..9:Partial, 10..:Hit or 12:Twelve");
  return signed(min, max, name.join(":"));
}

/** @type {(min: unknown, max: unknown, name: string) => Band} */
const signed = (min, max, name) => ({
  ...(min != null && { min: Number(min) }),
  ...(max != null && { max: Number(max) }),
  name: name.replace(/^ +| +$/g, ""),
});

/** @param {Band} band */
export const spellBand = ({ min, max, name }) =>
  min != null && min === max ? `${min}:${name}` : `${min ?? ""}..${max ?? ""}:${name}`;

/** @param {Band} band */
const lowOf = ({ min }) => min ?? -Infinity;
/** @param {Band} band */
const highOf = ({ max }) => max ?? Infinity;
/** @param {readonly Band[]} bands */
const ascending = (bands) => [...bands].sort((a, b) => lowOf(a) - lowOf(b) || highOf(a) - highOf(b));

/**
 * The name of each total's band, or undefined for a total in none.
 * @type {(bands: readonly Band[], totals: readonly number[]) => (string | undefined)[]}
 */
export const landed = (bands, totals) =>
  totals.map((total) => bands.find((band) => lowOf(band) <= total && total <= highOf(band))?.name);

/**
 * The first total that is in two bands, if any.
 * @type {(bands: readonly Band[]) => number | undefined}
 */
export function firstOverlap(bands) {
  const sorted = ascending(bands);
  const at = sorted.findIndex((band, nth) => nth && lowOf(band) <= highOf(sorted[nth - 1]));
  return at < 0 ? undefined : (sorted[at].min ?? highOf(sorted[at - 1]));
}
