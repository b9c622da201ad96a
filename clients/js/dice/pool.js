/** Throws one dice term, for all rounds. */

/** @import { DiceTerm } from "./syntax.js" */
/** @import { FaceStream } from "./stream.js" */

import { faceOffset, matches } from "./triggers.js";

/**
 * @typedef {object} Pool A term's dice in one round, before any select.
 * @property {number[]} values
 * @property {Map<number, number[]>} drawn All that was thrown for each die that changed, by its place here.
 */

/**
 * @param {DiceTerm} term
 * @param {number} rounds
 * @param {Map<number, number>} held Faces, by their place in the term.
 * @param {FaceStream} stream
 * @returns {Promise<Pool[]>}
 */
export async function throwTerm(term, rounds, held, stream) {
  if (term.unique) return drawDifferent(term, rounds, stream);
  const thrown = new TermThrow(term, stream);
  await thrown.run(rounds, held);
  return thrown.pools(rounds);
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

/** Dice are numbered as they come into being: the first batch round by round, and then the earned ones. */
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
    const offset = faceOffset(this.term);
    return offset ? faces.map((face) => face - offset) : faces;
  }

  /** @type {(rounds: number, held: Map<number, number>) => Promise<void>} */
  async run(rounds, held) {
    const { count, explode, rerolls } = this.term;
    const first = count * rounds;
    const values = await this.draw(first - held.size);
    for (const [place, face] of held) values.splice(place, 0, face - faceOffset(this.term));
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

  /** @param {number} rounds */
  pools(rounds) {
    const { count, explode } = this.term;
    /** @type {Pool[]} */
    const pools = Array.from({ length: rounds }, (_, round) => ({
      values: this.values.slice(round * count, (round + 1) * count),
      drawn: new Map(),
    }));
    const first = count * rounds;
    for (const [die, history] of this.rerolled) {
      if (die < first) pools[Math.floor(die / count)].drawn.set(die % count, history);
    }
    this.origins.forEach((origin, nth) => {
      const { values, drawn } = pools[Math.floor(origin / count)];
      const natural = this.values[first + nth];
      const history = this.rerolled.get(first + nth);
      const value = explode?.penetrate ? natural - 1 : natural;
      if (explode?.compound) {
        const place = origin % count;
        const chain = drawn.get(place) ?? [values[place]];
        chain.push(...(history ?? [natural]));
        drawn.set(place, chain);
        values[place] += value;
      } else {
        if (history || value !== natural) drawn.set(values.length, history ?? [natural]);
        values.push(value);
      }
    });
    for (const pool of pools) clamp(pool, this.term);
    return pools;
  }
}

/** @type {(pool: Pool, term: DiceTerm) => void} */
function clamp({ values, drawn }, { min, max }) {
  if (min === null && max === null) return;
  values.forEach((value, place) => {
    values[place] = Math.min(Math.max(value, min ?? -Infinity), max ?? Infinity);
    if (values[place] !== value && !drawn.has(place)) drawn.set(place, [value]);
  });
}
