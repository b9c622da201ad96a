/** Throws one dice term, for all rounds. */

/** @import { DiceTerm } from "./syntax.js" */
/** @import { FaceStream } from "./stream.js" */

import { sumOf } from "./total.js";
import { clamp, matches, valueAt } from "./triggers.js";

/**
 * @typedef {object} Pool A term's dice in one round, before any select.
 * @property {number[]} values
 * @property {Map<number, number[]>} drawn All that was thrown for each die that changed, by its place here.
 */

/**
 * @param {DiceTerm} term
 * @param {number[]} counts How many dice each round starts with.
 * @param {Map<number, number>} held Faces, by their place in the term.
 * @param {FaceStream} stream
 * @returns {Promise<Pool[]>}
 */
export async function throwTerm(term, counts, held, stream) {
  if (term.unique) return drawDifferent(term, counts.length, stream);
  const thrown = new TermThrow(term, stream);
  await thrown.run(sumOf(counts), held);
  return thrown.pools(counts);
}

/** @type {(term: DiceTerm, rounds: number, stream: FaceStream) => Promise<Pool[]>} */
async function drawDifferent({ count, sides }, rounds, stream) {
  const faces = Array.from({ length: sides }, (_, place) => place + 1);
  const lists = Array.from({ length: rounds }, () => faces.slice());
  for (let place = 0; place < count; place++) {
    const picks = await stream.draw(rounds, sides - place);
    lists.forEach((list, round) => {
      const picked = place + picks[round] - 1;
      [list[place], list[picked]] = [list[picked], list[place]];
    });
  }
  return lists.map((list) => ({ values: list.slice(0, count), drawn: new Map() }));
}

/**
 * A term's dice in all rounds, as they are rerolled and explode.
 * They are numbered as they come into being: the first batch round by round, and then the earned ones.
 */
class TermThrow {
  /** @type {number[]} */
  values = [];
  /** @type {Map<number, number[]>} Every value of each rerolled die. */
  rerolled = new Map();
  /** @type {number[]} For each earned die, the die of the first batch that began its chain. */
  origins = [];

  /**
   * @param {DiceTerm} term
   * @param {FaceStream} stream
   */
  constructor(term, stream) {
    this.term = term;
    this.stream = stream;
  }

  /** @param {number} count */
  async draw(count) {
    const faces = await this.stream.draw(count, this.term.sides);
    const { term } = this;
    return term.fate || term.custom ? faces.map((face) => valueAt(term, face)) : faces;
  }

  /** @type {(first: number, held: Map<number, number>) => Promise<void>} */
  async run(first, held) {
    const { explode, rerolls } = this.term;
    const values = await this.draw(first - held.size);
    for (const [place, face] of held) values.splice(place, 0, valueAt(this.term, face));
    this.values = values;
    if (!explode && !rerolls.length) return;

    for (let start = 0; start < values.length; ) {
      const batch = Array.from({ length: values.length - start }, (_, offset) => start + offset);
      await this.reroll(batch);
      if (!explode || (explode.once && start > 0)) return;
      start = values.length;
      const earners = batch.filter((die) => matches(explode.trigger, values[die]));
      for (const die of earners) this.origins.push(die < first ? die : this.origins[die - first]);
      for (const value of await this.draw(earners.length)) values.push(value);
    }
  }

  /** @param {number[]} batch */
  async reroll(batch) {
    const { values, rerolled } = this;
    const { rerolls } = this.term;
    for (let dice = batch; dice.length && rerolls.length; ) {
      dice = dice.filter((die) => rerolls.some(({ trigger }) => matches(trigger, values[die])));
      const fresh = await this.draw(dice.length);
      dice.forEach((die, nth) => {
        const history = rerolled.get(die) ?? [values[die]];
        history.push(fresh[nth]);
        rerolled.set(die, history);
        values[die] = fresh[nth];
      });
      if (rerolls[0].once) return;
    }
  }

  /** @param {number[]} counts */
  pools(counts) {
    const { explode } = this.term;
    const first = sumOf(counts);
    const [starts, roundOf] = [[0], new Uint16Array(first)];
    /** @type {Pool[]} */
    const pools = counts.map((count, round) => {
      starts.push(starts[round] + count);
      roundOf.fill(round, starts[round], starts[round + 1]);
      return { values: this.values.slice(starts[round], starts[round + 1]), drawn: new Map() };
    });
    for (const [die, history] of this.rerolled) {
      if (die < first) pools[roundOf[die]].drawn.set(die - starts[roundOf[die]], history);
    }
    this.origins.forEach((origin, nth) => {
      const { values, drawn } = pools[roundOf[origin]];
      const natural = this.values[first + nth];
      const history = this.rerolled.get(first + nth);
      const value = explode?.penetrate ? natural - 1 : natural;
      if (explode?.compound) {
        const place = origin - starts[roundOf[origin]];
        const chain = drawn.get(place) ?? [values[place]];
        chain.push(...(history ?? [natural]));
        drawn.set(place, chain);
        values[place] += value;
      } else {
        if (history || value !== natural) drawn.set(values.length, history ?? [natural]);
        values.push(value);
      }
    });
    for (const pool of pools) clampDice(pool, this.term);
    return pools;
  }
}

/** @type {(pool: Pool, term: DiceTerm) => void} */
function clampDice({ values, drawn }, term) {
  if (term.min === null && term.max === null) return;
  values.forEach((value, place) => {
    values[place] = clamp(term, value);
    if (values[place] !== value && !drawn.has(place)) drawn.set(place, [value]);
  });
}
