/** A roll's life: the rules between its records, and its dice. */

/** @import { Result, Roll } from "../types/terning.js" */
/** @import { Gaps } from "./gaps.js" */
/** @import { Settings, SignedRecord } from "./record.js" */

import { digestOf, throwDice } from "../dice/roller.js";
import { commitTo, FaceStream, serverCommitTo } from "../dice/stream.js";
import { ensure } from "../errors.js";
import { beginsRoll } from "./entries.js";
import { notationOf } from "./record.js";
import { MAX_SEEDS } from "./shapes.js";

/** @typedef {{server_seed: string, client_seeds?: string[], draws: number[][], digest: string}} Outcome */

/**
 * One roll, as its records so far leave it. `add` changes the state at once, and returns a promise for the
 * checks that need hashes. So a caller can add many records in order and then wait for them together.
 */
export class RollLife {
  /** @type {string[]} The seeds that were logged one at a time. */
  seeds = [];

  /** @param {SignedRecord} first */
  constructor({ entry, body, text }) {
    ensure(beginsRoll(entry), "rules", "its first record does not begin a roll");
    this.seq = entry.seq;
    /** @type {Settings | null} Null if the roll is withheld. */
    this.settings = body;
    this.text = text;
    this.twoStep = entry.kind === "open";
    /** @type {Roll["status"]} */
    this.status = this.twoStep ? "open" : "done";
    this.hidden = entry.hidden;
  }

  get textMissing() {
    return Boolean(this.settings?.text) && !this.text;
  }

  /**
   * @param {SignedRecord} record
   * @returns {Promise<Result[] | null>} The dice, if this record throws them.
   */
  async add({ entry, body }) {
    const { kind } = entry;
    ensure(entry.seq === this.seq && !beginsRoll(entry), "rules", "a record belongs to another roll");
    ensure(kind !== "reveal" || this.hidden, "rules", "it reveals a roll that is not hidden");
    ensure(!body === !this.settings, "altered", "some of its bodies are shown, and others are missing");
    ensure(body?.id === this.settings?.id, "rules", `its ${kind} names another roll`);
    if (kind === "reveal") {
      this.hidden = false;
      return null;
    }
    ensure(this.status === "open", "rules", `it has a ${kind}, though it was not open`);
    ensure(entry.hidden === this.hidden, "rules", `its ${kind} must be hidden just when the roll is`);
    if (kind === "void") return this.#void(body);
    return kind === "seed" ? this.#addSeed(body) : this.#finish(body);
  }

  /** @param {{client_seed: string} | null} body */
  async #addSeed(body) {
    const { seeds, settings } = this;
    ensure(!body || !seeds.includes(body.client_seed), "rules", "a seed is logged twice");
    ensure(seeds.length < MAX_SEEDS, "rules", "it has more seeds than a roll can");
    seeds.push(body?.client_seed ?? "");
    const promised = !body || settings?.client_commits?.includes(await commitTo(body.client_seed));
    ensure(promised, "seeds", "a logged seed matches no commit");
    return null;
  }

  /** @param {{server_seed: string} | null} body */
  async #void(body) {
    this.status = "void";
    if (body) await this.#checkServerSeed(body.server_seed);
    return null;
  }

  /** @param {string} seed */
  async #checkServerSeed(seed) {
    const promised = (await serverCommitTo(seed)) === this.settings?.server_commit;
    ensure(promised, "seeds", "the server's seed is not the one that it promised");
  }

  /** @param {Outcome | null} body */
  async #finish(body) {
    this.status = "done";
    if (!body || !this.settings) return null;
    const { server_seed, client_seeds = [] } = body;
    const { client_commits } = this.settings;
    const [, ...clients] = await Promise.all([
      this.#checkServerSeed(server_seed),
      ...client_seeds.map(commitTo),
    ]);
    ensure(
      String(clients) === String(client_commits),
      "seeds",
      "the players' seeds are not the promised ones",
    );
    return throwAgain(this.settings, body);
  }

  /** The positions of the commits whose seeds are not logged. */
  async waitingFor() {
    const filled = await Promise.all(this.seeds.map(commitTo));
    return (this.settings?.client_commits ?? []).flatMap((commit, at) =>
      filled.includes(commit) ? [] : [at],
    );
  }

  /** @param {Gaps} gaps */
  noteGaps(gaps) {
    if (this.hidden) gaps.add(this.settings ? "unrevealed" : "hidden", this.seq);
    if (this.status === "open") gaps.add("open", this.seq);
    if (this.status === "void") gaps.addVoid(this.seq, this.settings?.ref);
    if (!this.settings) return;
    gaps.addSeeds(this.seq, this.settings.client_commits ?? [], this.status === "done");
    gaps.addThrow(this.seq, this.settings);
  }
}

/**
 * The dice that these seeds give, with the `draws` and the `digest` that a record would have for them.
 * @param {Settings} settings
 * @param {{server_seed: string, client_seeds?: string[]}} seeds
 */
export async function throwFrom(settings, { server_seed, client_seeds = [] }) {
  const stream = await FaceStream.ofSeeds(server_seed, client_seeds);
  const { results, draws } = await throwDice(notationOf(settings), settings.rounds, settings.held, stream);
  return { results, draws, digest: await digestOf(stream.drawn, results) };
}

/** @type {(settings: Settings, outcome: Outcome) => Promise<Result[]>} */
async function throwAgain(settings, outcome) {
  const { results, draws, digest } = await throwFrom(settings, outcome);
  const follows = digest === outcome.digest && String(draws) === String(outcome.draws);
  ensure(follows, "dice", "its dice do not follow from the seeds");
  return results;
}

/**
 * The dice of a one-step roll's record, checked. Null for any other record.
 * @param {SignedRecord} record
 */
export async function oneStepDice({ entry, body }) {
  return entry.kind === "roll" && body ? throwAgain(body, body) : null;
}
