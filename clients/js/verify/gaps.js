/** @import { GapCode, Report } from "../types/terning.js" */

/** @type {GapCode[]} */
const ORDER = [
  "hidden",
  "unrevealed",
  "open",
  "erased",
  "text_missing",
  "results_omitted",
  "reused_commit",
  "unlimited_throws",
  "one_step",
  "held_dice",
  "inclusion",
  "other_tries",
  "unsigned_fields",
  "open_end",
  "restored",
  "other_histories",
  "identity",
];

/** What evidence that holds does not prove, and which throw of its turn each roll was. */
export class Gaps {
  /** @type {Map<GapCode, number[]>} */
  #seqs = new Map([["identity", []]]);
  /** @type {Map<string, Report["throws"][number]>} */
  #throws = new Map();

  /**
   * @param {GapCode} code
   * @param {number} [seq]
   */
  add(code, seq) {
    const seqs = this.#seqs.get(code) ?? [];
    this.#seqs.set(code, seqs);
    if (seq !== undefined) seqs.push(seq);
  }

  /**
   * @param {number} seq
   * @param {{throw: number, max_throws: number | null}} settings
   */
  addThrow(seq, { throw: number, max_throws }) {
    const place = `${number} of ${max_throws}`;
    const alike = this.#throws.get(place) ?? { throw: number, max_throws, seqs: [] };
    this.#throws.set(place, alike);
    alike.seqs.push(seq);
    if (number > 1 && max_throws === null) this.add("unlimited_throws", seq);
  }

  throws() {
    return [...this.#throws.values()].sort((one, other) => other.throw - one.throw);
  }

  list() {
    return ORDER.flatMap((code) => {
      const seqs = this.#seqs.get(code);
      return seqs ? [{ code, seqs }] : [];
    });
  }
}
