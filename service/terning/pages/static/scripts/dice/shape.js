/** What the pages read off a notation's tree, and the changes that their controls make to it. */

/** @import { Expression, Notation, DiceTerm } from "../lib/client.js" */
/** @import { Band, Setup } from "../types.js" */

import { addends, signedTerms } from "../../../client/dice/marks.js";
import {
  boundsOf,
  landed,
  NotationError,
  parse,
  parseCanonical,
  plainText,
  sidesOf,
  spell,
  valuesOf,
} from "../lib/client.js";
import { number, t } from "../lib/words.js";

const MOST_LISTED_DICE = 20;
const MOST_NAMES_IN_TITLE = 6;
const MOST_PAIRS = 10_000;

/** @typedef {{count: number, sides: number, modifier: number}} Plain Equal dice and a constant, as in 2d6+3. */

/**
 * The notation, or null for text that only the server can read, or nobody.
 * @param {string} text
 * @param {boolean} strict
 * @returns {Notation | null}
 */
export function tryParse(text, strict) {
  try {
    return parse(text, { strict });
  } catch (error) {
    if (error instanceof NotationError) return null;
    throw error;
  }
}

/** @param {Expression} tree */
export const write = (tree) => spell(tree, { letter: t("die.letter") });

/**
 * A notation with this language's letter for a die. Text that differs from its canonical form in more than
 * that letter stays as it is.
 * @param {string} text
 */
export function written(text) {
  const tree = tryParse(text, false)?.tree;
  return tree && ["d", "T"].some((letter) => spell(tree, { letter }) === text) ? write(tree) : text;
}

/**
 * The labels and the comment of a typed notation, joined as the server joins them.
 * @param {string} text
 */
export const labelIn = (text) =>
  [...text.replace(/\[\[([^[\]]*)\]\]/g, "$1").matchAll(/\[([^[\]]*)\]|#(.*)/gs)]
    .map(([, label, comment]) => (label ?? comment).trim())
    .filter(Boolean)
    .join(", ");

/**
 * A setup in a few words. One die with named faces goes by its names. The server's `setup_title` gives the same.
 * @param {Pick<Setup, "notation" | "rounds" | "faces">} setup
 */
export function titleOf({ notation, rounds, faces }) {
  const names = faces?.slice(0, MOST_NAMES_IN_TITLE + 1).fill("…", MOST_NAMES_IN_TITLE);
  const parts = [!(names && notation.startsWith("1d")) && written(notation), names?.join(" / ")];
  const title = parts.filter(Boolean).join(": ");
  return rounds > 1 ? `${number(rounds)} × ${title}` : title;
}

/**
 * The numbers that are added to the dice, before any test of the total.
 * @param {Expression} tree
 * @returns {number}
 */
export function constantOf(tree) {
  if (tree.type === "test") return constantOf(tree.of);
  return addends(tree).reduce(
    (sum, { node, sign }) => sum + (node.type === "number" ? sign * node.value : 0),
    0,
  );
}

/**
 * What is added to the dice, before any test, or null when the notation does more than add.
 * @param {Expression} tree
 */
export function modifierOf(tree) {
  const adds = addends(tree.type === "test" ? tree.of : tree).every(
    ({ node }) => node.type === "number" || (node.type === "dice" && !node.success),
  );
  return adds ? constantOf(tree) : null;
}

/**
 * Whether the total is the most dice that show one face.
 * @param {Expression} tree
 */
export const countsAlike = (tree) => tree.type === "call" && tree.name === "alike";

/**
 * Every total that can come up, where few plain dice are only added and multiplied, as in 10*1d6+1d6.
 * @param {Expression} node
 * @returns {number[] | null}
 */
function totalsOf(node) {
  if (node.type === "number") return [node.value];
  if (node.type === "dice") {
    if (node.notation !== `${node.count}d${sidesOf(node)}` || node.count > MOST_LISTED_DICE) return null;
    const die = [...valuesOf(node)];
    return Array(node.count)
      .fill(die)
      .reduce((sums, values) => combined(sums, values, "+"));
  }
  return node.type === "binary" ? combined(totalsOf(node.left), totalsOf(node.right), node.op) : null;
}

/** @type {(left: number[] | null, right: number[] | null, op: string) => number[] | null} */
function combined(left, right, op) {
  if (!left || !right || op === "/" || left.length * right.length > MOST_PAIRS) return null;
  const pairs = left.flatMap((a) => right.map((b) => (op === "*" ? a * b : op === "+" ? a + b : a - b)));
  return [...new Set(pairs)].sort((a, b) => a - b);
}

/**
 * The first total that has no row. Where the totals cannot be listed, all between the bounds need one.
 * @param {Band[]} bands
 * @param {Notation} notation
 */
export function gapIn(bands, { tree }) {
  if (bands.length === 0) return undefined;
  const [low, high] = boundsOf(tree);
  // A gap begins at the lower bound or beside a row.
  const edges = [low, ...bands.flatMap(({ min = NaN, max = NaN }) => [min - 1, max + 1])];
  const inBounds = edges.filter((total) => Number.isFinite(total) && total >= low && total <= high);
  const totals = totalsOf(tree) ?? inBounds.sort((a, b) => a - b);
  return totals[landed(bands, totals).indexOf(undefined)];
}

/**
 * Whether any of a row's totals lie within the notation's bounds.
 * @param {string} canonical
 * @param {Band} band
 */
export function reaches(canonical, { min = -Infinity, max = Infinity }) {
  const [low, high] = boundsOf(parseCanonical(canonical).tree);
  return min <= high && max >= low;
}

/**
 * @param {string} canonical
 * @returns {Plain | null}
 */
export function plainOf(canonical) {
  const { tree, terms } = parseCanonical(canonical);
  const plain = { count: terms[0].count, sides: terms[0].sides, modifier: constantOf(tree) };
  return plainText(plain) === canonical ? plain : null;
}

/**
 * The same rules, with another number of dice in the first term.
 * @param {Expression} tree
 * @param {number} count
 */
export function withCount(tree, count) {
  const copy = structuredClone(tree);
  const [{ term }] = signedTerms(copy).filter(({ sign }) => sign !== 0);
  Object.assign(term, { count, rolled: null });
  return copy;
}

/**
 * The same dice, with another constant.
 * @param {Expression} tree
 * @param {number} modifier
 * @returns {Expression}
 */
export function withModifier(tree, modifier) {
  if (tree.type === "test") return { ...tree, of: withModifier(tree.of, modifier) };
  const [first, ...rest] = addends(tree).filter(({ node }) => node.type !== "number");
  if (modifier !== 0) rest.push({ node: { type: "number", value: Math.abs(modifier) }, sign: modifier });
  /** @type {Expression} */
  let sum = first.sign < 0 ? { type: "negate", of: first.node } : first.node;
  for (const { node, sign } of rest)
    sum = { type: "binary", op: sign < 0 ? "-" : "+", left: sum, right: node };
  return sum;
}
