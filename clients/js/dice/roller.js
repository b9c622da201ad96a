/** Throws a whole roll. The device's own rolls and the check of a server's take the same path. */

/** @import * as Public from "../types/terning.js" */
/** @import { Held, Result, Summary } from "../types/terning.js" */
/** @import { Pool } from "./pool.js" */
/** @import { DiceTerm, Notation } from "./syntax.js" */

import { sha256 } from "../bytes.js";
import { NotationError } from "../errors.js";
import { nodesOf } from "./bounds.js";
import { parseCanonical } from "./notation.js";
import { throwTerm } from "./pool.js";
import { FaceStream } from "./stream.js";
import { resultOf, sumOf, totalOf } from "./total.js";
import { expectedThrows, faceOf } from "./triggers.js";
import { parse } from "./typed.js";

const MAX_ROUNDS = 10_000;
const MAX_DICE_PER_ROLL = 1_000_000;
const MAX_THROWS_PER_ROLL = 2_000_000;

/** @type {typeof Public.rollDice} */
export async function rollDice(text, { strict, rounds = 1, held = [], serverSeed, clientSeeds = [] } = {}) {
  const notation = parse(text, { strict });
  checkSetup(notation, rounds, held);
  const stream = serverSeed ? await FaceStream.ofSeeds(serverSeed, clientSeeds) : FaceStream.ofDevice();
  const { results } = await throwDice(notation, rounds, held, stream);
  return { terms: termsOf(notation), results, summary: summaryOf(results) };
}

/** @type {typeof Public.heldFaces} */
export function heldFaces({ notation, results }, positions) {
  const faces = results ? firstFaces(parseCanonical(notation ?? ""), results[0]) : [];
  return [...positions].sort((a, b) => a - b).map((position) => [position, faces[position]]);
}

/**
 * The faces as they were drawn, before any clamp, of a round whose dice can be held.
 * Of faces that show the same value it gives the first.
 * @type {(notation: Notation, result: Result) => number[]}
 */
export function firstFaces(notation, { dice, changed }) {
  const values = dice.slice();
  for (const { position, drawn } of changed) values[position] = drawn[0];
  return termOfEachDie(notation).map((term, position) => faceOf(term, values[position]));
}

/** @param {Notation} notation */
const termOfEachDie = ({ terms }) => terms.flatMap((term) => Array(term.count).fill(term));

/** @param {Notation} notation */
export const termsOf = ({ terms }) => terms.map(({ notation, sides }) => ({ notation, sides }));

/**
 * Refuses rounds and holds that the notation does not allow.
 * @type {(notation: Notation, rounds: number, held: Held) => void}
 */
export function checkSetup(notation, rounds, held) {
  /** @type {(condition: boolean, otherwise: string) => void} */
  const require = (condition, otherwise) => {
    if (!condition) throw new NotationError(otherwise);
  };
  const listed = sumOf(notation.terms.map(({ unique, sides }) => (unique ? sides : 0)));
  require(Number.isInteger(rounds) && rounds >= 1 && rounds <= MAX_ROUNDS, `rounds are 1 to ${MAX_ROUNDS}`);
  require(rounds * Math.max(notation.dice, listed) <= MAX_DICE_PER_ROLL, "the roll has too many dice");
  const throws = rounds * sumOf(notation.terms.map((term) => term.count * expectedThrows(term)));
  require(Math.floor(throws) <= MAX_THROWS_PER_ROLL, "the roll would take too many throws");
  if (!held.length) return;

  require(notation.holdable &&
    rounds === 1, "holding takes one round with no reroll, explosion, rolled count or `u`");
  require(held.length < notation.dice, "every die is held");
  const terms = termOfEachDie(notation);
  held.forEach(([position, face], nth) => {
    require(nth === 0 || position > held[nth - 1][0], "held positions must ascend");
    require(face >= 1 && face <= terms[position]?.sides, `no die at position ${position} shows ${face}`);
  });
}

/**
 * @param {Notation} notation
 * @param {number} rounds
 * @param {Held} held
 * @param {FaceStream} stream
 */
export async function throwDice({ tree, terms }, rounds, held, stream) {
  /** @type {Pool[][]} */
  const thrown = [];
  const draws = [];
  let start = 0;
  for (const term of terms) {
    const own = held.filter(([position]) => position >= start && position < start + term.count);
    const before = stream.drawn.length;
    const counts = countsOf(term, rounds, thrown);
    thrown.push(await throwTerm(term, counts, new Map(own.map(([at, face]) => [at - start, face])), stream));
    draws.push([stream.drawn.length - before, term.sides]);
    start += term.count;
  }
  return { results: byRound(thrown).map((pools) => resultOf(tree, pools)), draws };
}

/**
 * How many dice each round starts with. A rolled count's own terms are the last that were thrown.
 * @type {(term: DiceTerm, rounds: number, thrown: Pool[][]) => number[]}
 */
function countsOf({ rolled, count }, rounds, thrown) {
  if (!rolled) return Array(rounds).fill(count);
  const own = nodesOf(rolled).filter(({ type }) => type === "dice").length;
  return byRound(thrown.slice(-own)).map((pools) => totalOf(rolled, pools));
}

/** From each term's pools to each round's. @param {Pool[][]} thrown */
const byRound = (thrown) => thrown[0].map((_, round) => thrown.map((pools) => pools[round]));

/** @type {(faces: number[], results: Result[]) => Promise<string>} */
export function digestOf(faces, results) {
  const bytes = new Uint8Array(2 * faces.length + 8 * results.length);
  const view = new DataView(bytes.buffer);
  for (let nth = 0; nth < faces.length; nth++) view.setUint16(2 * nth, faces[nth]);
  for (const [nth, { total }] of results.entries())
    view.setBigInt64(2 * faces.length + 8 * nth, BigInt(total));
  return sha256(bytes);
}

/** @type {(results: Result[]) => Summary} */
export function summaryOf(results) {
  let [highest, lowest, sum, count, totals] = [-Infinity, Infinity, 0, 0, 0n];
  for (const result of results) {
    const dropped = new Set(result.dropped);
    result.dice.forEach((value, position) => {
      if (dropped.has(position)) return;
      highest = Math.max(highest, value);
      lowest = Math.min(lowest, value);
      count++;
    });
    sum += result.sum;
    totals += BigInt(result.total);
  }
  const mean_total = Number(totals) / results.length;
  return count
    ? { highest, lowest, mean_die: sum / count, mean_total }
    : { highest: null, lowest: null, mean_die: null, mean_total };
}
