/** @import { GapCode, Report } from "../types/terning.js" */

/** @type {GapCode[]} */
const ORDER = [
  "hidden",
  "unrevealed",
  "open",
  "voided",
  "erased",
  "text_missing",
  "results_omitted",
  "reused_commit",
  "unlimited_throws",
  "one_step",
  "not_mine",
  "held_dice",
  "inclusion",
  "other_tries",
  "unsigned_fields",
  "open_end",
  "restored",
  "other_histories",
  "identity",
];

/** So many of a commit's hex digits tell it from any other that a server could find. */
export const COMMIT_DIGITS = 24;

/** What evidence that holds does not prove, and what it shows of each roll's throw and seeds. */
export class Gaps {
  /** @type {Map<GapCode, number[]>} */
  #seqs = new Map([["identity", []]]);
  /** @type {Map<string, Report["throws"][number]>} */
  #throws = new Map();
  /** @type {Set<string> | undefined} The player's commits that no roll has had yet. */
  #unused;
  #mine = 0;
  #seeds = { none: 0, one: 0, several: 0 };
  /** @type {Report["voided"]} */
  #voided = [];

  /** @param {readonly string[]} [commits] A player's own. */
  constructor(commits) {
    this.#unused = commits && new Set(commits.map((commit) => commit.slice(0, COMMIT_DIGITS)));
  }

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

  /**
   * Counts a roll by its players' seeds, and by whether one is this player's own.
   * A commit is their own only the first time, since anyone can copy it once its seed is out.
   * @type {(seq: number, commits: string[], finished: boolean) => void}
   */
  addSeeds(seq, commits, finished) {
    const own = commits.filter((commit) => this.#unused?.delete(commit.slice(0, COMMIT_DIGITS)));
    if (!finished) return;
    const count = new Set(commits).size;
    this.#seeds[count > 1 ? "several" : count ? "one" : "none"]++;
    if (!count) this.add("one_step", seq);
    if (own.length) this.#mine++;
    else if (this.#unused) this.add("not_mine", seq);
  }

  /** @type {(seq: number, ref: string | undefined) => void} */
  addVoid(seq, ref) {
    this.add("voided", seq);
    this.#voided.push({ seq, ref: ref ?? null });
  }

  /** Its fields of a report. */
  findings() {
    return {
      gaps: ORDER.flatMap((code) => {
        const seqs = this.#seqs.get(code);
        return seqs ? [{ code, seqs }] : [];
      }),
      throws: [...this.#throws.values()].sort((one, other) => other.throw - one.throw),
      seeds: this.#seeds,
      mine: this.#unused ? this.#mine : null,
      forgotten: false,
      voided: this.#voided,
    };
  }
}
