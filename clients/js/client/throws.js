/** Two-step rolls: a seed leaves only for an `open` that has been checked, and dice only return checked. */

/** @import { Pledge, RerollRequest, Roll, RollOptions, RollRequest } from "../types/terning.js" */
/** @import { CheckedRoll } from "../verify/roll.js" */
/** @import { Agreement } from "./agreement.js" */
/** @import { Http } from "./http.js" */
/** @import { Remembered, Witness } from "./witness.js" */

import { commitTo, newSeed } from "../dice/stream.js";
import { ApiError, CheckError, ContradictionError, ensure, NotationError, VoidError } from "../errors.js";
import { textOf } from "../log/notes.js";
import { throwFrom } from "../verify/life.js";
import { holdTo, literalReading, ownReading, rerollAgreement, rollAgreement } from "./agreement.js";
import { newIdempotencyKey, path } from "./http.js";

/** @typedef {(commits: string[][], options: RollOptions) => Promise<Roll[]>} Opener Sends the opening request. */
/** @typedef {{client_seed?: string, client_seeds?: string[]}} Seeds */

const FINISHED_AT_ONCE = 6;
const CONFLICT = 409;
const NO_BREAK_SPACE = "\u00A0";

/** @param {Roll | string} roll */
export const idOf = (roll) => (typeof roll === "string" ? roll : roll.id);

/**
 * Whether two rolls have the same first entry, which fixes their settings and their dice.
 * @param {Roll[]} pair
 */
function beginAlike(...pair) {
  const [one, other] = pair.map((roll) => textOf(String(roll?.records?.[0]?.receipt)));
  return one === other;
}

/**
 * Refuses a new roll that does not come after the remembered receipt.
 * @type {(before: Remembered | null, opened: CheckedRoll) => void}
 */
export function ensureAfter(before, { room, records }) {
  if (before && records[0].entry.index <= before.entry.index)
    throw new ContradictionError(before.receipt, room);
}

export class Throws {
  /**
   * @param {Http} http
   * @param {Witness} witness
   */
  constructor(http, witness) {
    this.http = http;
    this.witness = witness;
  }

  /** @type {(id: string, signal?: AbortSignal) => Promise<Roll>} */
  fetchRoll(id, signal) {
    return this.http.json("GET", path`/v1/rolls/${id}`, { signal });
  }

  /**
   * A roll that the caller has kept, fetched again if it is from before a change of key. It must be the same.
   * @type {(kept: Roll, signal?: AbortSignal) => Promise<Roll>}
   */
  async signedAnew(kept, signal) {
    const [key, receipt] = [await this.witness.key(signal), kept?.records?.[0]?.receipt];
    if (!receipt || (await key.open(receipt).catch(() => false))) return kept;
    const roll = await this.fetchRoll(kept.id, signal);
    if (!beginAlike(roll, kept)) throw new ContradictionError(receipt, kept.room);
    return roll;
  }

  /** @type {(room: string, request: RollRequest, options: RollOptions) => Promise<Agreement>} */
  async agreeOnRoll(room, request, { canonical, signal }) {
    return rollAgreement(
      room,
      request,
      canonical ?? ownReading(request) ?? (await this.#readNotation(request, signal)),
    );
  }

  /**
   * Asks the server for the canonical form, and takes it only if the text says the same on its face.
   * The server words its refusals best, and only it knows the dialects.
   * @type {(request: RollRequest, signal?: AbortSignal) => Promise<string>}
   */
  async #readNotation(request, signal) {
    const { notation, faces, sides = faces?.length, count, modifier, dialect, strict } = request;
    // In a query a space may have been a plus, but a no-break space is read as a space is in a roll's JSON.
    const query = notation
      ? { notation: String(notation).replaceAll(" ", NO_BREAK_SPACE), dialect, strict: strict ?? true }
      : { sides, count, modifier };
    const { notation: canonical } = await this.http
      .json("GET", "/v1/setup", { query, signal })
      .catch(withSpaces);
    if (canonical === literalReading(request)) return canonical;
    const advice = "If that is right, give it as the option `canonical`";
    const message = `this client cannot read the notation, which the server reads as ${canonical}. ${advice}.`;
    throw Object.assign(new NotationError(message), { canonical });
  }

  /** @type {(parent: Roll | string, request: RerollRequest, options: RollOptions) => Promise<Agreement>} */
  async agreeOnReroll(parent, request, { signal }) {
    // A roll that was hidden or open may have been revealed or finished since.
    const stands = typeof parent !== "string" && !parent.hidden && parent.status === "done";
    const roll = await (stands ? this.signedAnew(parent, signal) : this.fetchRoll(idOf(parent), signal));
    const same = roll.id === idOf(parent) && (typeof parent === "string" || beginAlike(roll, parent));
    carrying(roll, () => ensure(same, "pledge", "the server sent another roll than the one to reroll"));
    const checked = await this.witness.check(roll, this.http, { signal });
    return { ...rerollAgreement(checked, request), parent: roll.id };
  }

  /**
   * Prepares to open rolls in one room with seeds of our own. The function that it returns can be called again
   * after an outage: it goes on from where it stopped, and never repeats an opening request that was answered.
   * @type {(agreements: Agreement[], open: Opener, options: RollOptions) => Promise<() => Promise<Pledge[]>>}
   */
  async opening(agreements, open, { idempotencyKey = newIdempotencyKey(), signal }) {
    const seeds = agreements.map(newSeed);
    const commits = await Promise.all(seeds.map(async (seed) => [await commitTo(seed)]));
    await this.witness.key(signal);
    const floor = await this.floor(String(agreements[0]?.room));
    /** @type {Roll[] | undefined} */
    let answer;
    /** @type {Pledge[]} */
    const pledges = [];
    return async () => {
      const opens = answer ?? (await open(commits, { idempotencyKey, signal }));
      ensure(opens?.length === seeds.length, "pledge", "the server opened another number of rolls");
      answer = opens;
      const before = await floor();
      for (let nth = pledges.length; nth < seeds.length; nth++) {
        const roll = opens[nth];
        const agreement = { ...agreements[nth], client_commits: commits[nth] };
        ensureAfter(before, await this.accept(roll, agreement, signal));
        ensure(roll.seq === opens[0].seq + nth, "pledge", "the batch's rolls are not numbered in a row");
        pledges[nth] = await this.own({ roll, seed: seeds[nth] });
      }
      return pledges;
    };
  }

  /**
   * A function that gives the receipt which a roll requested now must come after, until the room is forgotten.
   * @type {(room: string) => Promise<() => Promise<Remembered | null>>}
   */
  async floor(room) {
    let before = await this.witness.newest(room);
    return async () => {
      if (!(await this.witness.newest(room))) before = null;
      return before;
    };
  }

  /**
   * Like `opening`, but its function also sends the seeds, and returns the finished rolls.
   * @type {(agreements: Agreement[], open: Opener, options: RollOptions) => Promise<() => Promise<Roll[]>>}
   */
  async rolling(agreements, open, options) {
    const pledged = await this.opening(agreements, open, options);
    /** @type {(Roll | VoidError)[]} */
    const rolls = [];
    /** @type {(pledge: Pledge) => Promise<Roll | VoidError>} One void must not leave a batch's others open. */
    const finish = (pledge) =>
      this.finish(pledge, [pledge.seed], options).catch((error) => {
        if (error instanceof VoidError) return error;
        throw error;
      });
    return async () => {
      const pledges = await pledged();
      while (rolls.length < pledges.length) {
        const next = pledges.slice(rolls.length, rolls.length + FINISHED_AT_ONCE);
        rolls.push(...(await Promise.all(next.map(finish))));
      }
      return rolls.map((roll) => {
        if (roll instanceof VoidError) throw roll;
        return roll;
      });
    };
  }

  /**
   * @param {Roll} roll
   * @param {Agreement} agreement
   * @param {AbortSignal} [signal]
   */
  async accept(roll, agreement, signal) {
    const checked = await this.witness.check(roll, this.http, {
      signal,
      beforeSeed: roll?.status === "open",
    });
    carrying(roll, () => holdTo(checked, agreement));
    return checked;
  }

  /**
   * Accepts an open roll for a seed that the caller keeps, and ties the seed to it. A saved pledge has no
   * agreement, since it was held to one when it was made.
   * @type {(pledge: Pledge, agreement: Agreement | null, signal?: AbortSignal) => Promise<Pledge>}
   */
  async bind({ roll: given, seed }, agreement, signal) {
    const roll = agreement ? given : await this.signedAnew(given, signal);
    const commit = await commitTo(seed);
    const checked = await this.accept(roll, agreement ?? {}, signal);
    const promised = checked.life.settings?.client_commits?.includes(commit);
    carrying(roll, () => ensure(promised, "pledge", "the roll has no commit to this seed"));
    await this.witness.bindSeed(commit, checked.records[0], !agreement);
    await refuseVoid(roll, checked, [seed]);
    return { roll, seed };
  }

  /** Notes that the pledge's seed is the caller's own. @param {Pledge} pledge */
  async own(pledge) {
    await this.witness.keepCommit(pledge.roll.room, await commitTo(pledge.seed));
    return pledge;
  }

  /**
   * Posts seeds to a pledged roll. The response must be that roll, and a refusal may mean that it is void.
   * @type {(pledge: Pledge, route: string, body: Seeds, signal?: AbortSignal) => Promise<Roll>}
   */
  async send(pledge, route, body, signal) {
    const { id } = pledge.roll;
    const roll = await this.http
      .json("POST", path`/v1/rolls/${id}/${route}`, { body, signal })
      .catch(async (error) => {
        const now =
          error instanceof ApiError && error.status === CONFLICT && (await this.fetchRoll(id, signal));
        if (now && now.status === "void") return now;
        throw error;
      });
    return this.holdToPledge(roll, pledge, signal, body.client_seeds);
  }

  /** @type {(pledge: Pledge, seeds: string[], options: RollOptions) => Promise<any>} */
  async finish(pledge, client_seeds, { signal }) {
    const roll = await this.send(pledge, "finish", { client_seeds }, signal);
    carrying(roll, () => ensure(roll.results, "pledge", "the server did not give the dice"));
    return roll;
  }

  /**
   * The roll is the pledged one, what has happened to it since follows the rules, and it is not void.
   * @type {(roll: Roll, pledge: Pledge, signal?: AbortSignal, seeds?: string[]) => Promise<Roll>}
   */
  async holdToPledge(roll, pledge, signal, seeds = []) {
    const same = beginAlike(roll, pledge.roll);
    carrying(roll, () => ensure(same, "pledge", "the server answered with another open roll"));
    await refuseVoid(roll, await this.accept(roll, {}, signal), [pledge.seed, ...seeds]);
    ensureDiceShown(roll);
    return roll;
  }
}

/**
 * Throws if the roll is void, with the dice that these seeds and the logged ones would have given.
 * @type {(roll: Roll, checked: CheckedRoll, given: string[]) => Promise<void>}
 */
async function refuseVoid(roll, { life, records }, given) {
  const { settings, status } = life;
  if (status !== "void") return;
  if (!settings) throw new VoidError(roll, null);
  const seeds = [...given, ...life.seeds];
  const commits = await Promise.all(seeds.map(commitTo));
  const client_seeds = settings.client_commits?.map((commit) => seeds[commits.indexOf(commit)]);
  const { server_seed } = records.find(({ entry }) => entry.kind === "void")?.body ?? {};
  const thrown = client_seeds?.every(Boolean) && (await throwFrom(settings, { server_seed, client_seeds }));
  throw new VoidError(roll, thrown ? thrown.results : null);
}

/**
 * Throws a refusal with plain spaces again where it repeats the text, as its readings do.
 * @type {(error: unknown) => never}
 */
function withSpaces(error) {
  if (!(error instanceof ApiError && error.problem.errors)) throw error;
  throw new ApiError(JSON.parse(JSON.stringify(error.problem).replaceAll(NO_BREAK_SPACE, " ")));
}

/**
 * Gives the error of a passing outage, or of a contradiction that can be forgotten, a `resume`.
 * @type {<T>(task: () => Promise<T>) => Promise<T>}
 */
export async function resumable(task) {
  try {
    return await task();
  } catch (error) {
    if (error instanceof ContradictionError || (error instanceof ApiError && error.passing))
      error.resume = () => resumable(task);
    throw error;
  }
}

/**
 * Puts the roll at fault in a check's error, since it is the evidence.
 * @type {(roll: Roll, check: () => void) => void}
 */
export function carrying(roll, check) {
  try {
    check();
  } catch (error) {
    throw error instanceof CheckError ? Object.assign(error, { roll }) : error;
  }
}

/**
 * Refuses a roll whose dice are left out for their size. One that is asked for by itself always has them.
 * @param {Roll} roll
 */
export const ensureDiceShown = (roll) =>
  carrying(roll, () => ensure(roll.omitted !== "size", "shown", "the server leaves the roll's dice out"));
