/** What a client has seen a server sign. It checks each roll, and holds the server to its key and its past. */

/** @import { Memory, Report, Roll, VerifyOptions } from "../types/terning.js" */
/** @import { Entry } from "../verify/entries.js" */
/** @import { SignedRecord } from "../verify/record.js" */
/** @import { CheckedRoll } from "../verify/roll.js" */
/** @import { Call, Http } from "./http.js" */

import { CheckError, ContradictionError, ensure } from "../errors.js";
import { textOf, VerifierKey } from "../log/notes.js";
import { leafHash } from "../log/tree.js";
import { beginsRoll, readEntry, ZEROS } from "../verify/entries.js";
import { COMMIT_DIGITS } from "../verify/gaps.js";
import { checkRoll } from "../verify/roll.js";
import { checkEvidence, reportOn } from "../verify/verify.js";
import { bodyOf } from "./http.js";

/** @typedef {{receipt: string, entry: Entry, leaf: string}} Remembered */

// A memory keeps the newest so many commits of a room, for the rooms that this client used last.
const COMMITS_PER_ROOM = 1_000;
const ROOMS_WITH_COMMITS = 10_000;
// Stands first in a room's list, in place of those that were dropped.
const FORGOTTEN = "...";
const ENDS = ["finish", "void"];

export class Witness {
  /** @type {VerifierKey | undefined} */
  #key;
  /** @type {Promise<unknown>} */
  #lastUpdate = Promise.resolve();
  /** @type {Map<string, string>} For each room, a leaf that the server has stood by since this client was made. */
  #upheld = new Map();
  /** @type {Set<string>} The rooms in which this client has used a seed, the latest last. */
  #withCommits = new Set();

  /**
   * @param {Http} http One with no token.
   * @param {string | undefined} givenKey
   * @param {Memory} memory
   */
  constructor(http, givenKey, memory) {
    this.http = http;
    this.givenKey = givenKey;
    this.memory = memory;
  }

  /** @type {(signal?: AbortSignal, call?: Call) => Promise<VerifierKey>} */
  async key(signal, call) {
    this.#key ??= await (this.givenKey === undefined
      ? this.#firstKeySeen({ ...call, signal })
      : VerifierKey.read(this.givenKey));
    return this.#key;
  }

  /** @param {Call} call */
  async #firstKeySeen(call) {
    const { keys } = await this.http.json("GET", "/v1/log", call);
    const remembered = await this.memory.get(this.#keyName);
    if (remembered && !keys?.includes(remembered)) throw new ContradictionError(remembered);
    const key = await VerifierKey.read(remembered ?? keys?.[0]);
    await this.memory.set(this.#keyName, key.text);
    return key;
  }

  get #keyName() {
    return `terning key ${this.http.server}`;
  }

  /** The name that receipts are filed under. It is the server's first key's, so a new key leaves none behind. */
  async #logName() {
    const name = `terning log ${this.http.server}`;
    const known = await this.memory.get(name);
    if (known) return known;
    const first = (await this.memory.get(this.#keyName)) ?? (await this.key()).text;
    const originAndId = first.split("+", 2).join("+");
    await this.memory.set(name, originAndId);
    return originAndId;
  }

  /** @param {string} room */
  async #roomName(room) {
    return `terning room ${await this.#logName()} ${room}`;
  }

  async forgetKey() {
    if (await this.memory.get(this.#keyName)) await this.#logName();
    this.#key = undefined;
    await this.memory.delete(this.#keyName);
  }

  /** @param {string} room */
  async forget(room) {
    await this.memory.delete(await this.#roomName(room));
  }

  /** @type {(room: string) => Promise<Remembered | null>} */
  async newest(room) {
    const receipt = await this.memory.get(await this.#roomName(room));
    if (!receipt) return null;
    return { receipt, entry: readEntry(textOf(receipt)), leaf: await leafHash(textOf(receipt)) };
  }

  /**
   * Runs one read and write of the memory at a time, so that none acts on what another is changing.
   * @param {() => Promise<void>} update
   */
  #inTurn(update) {
    this.#lastUpdate = this.#lastUpdate.then(update, update);
    return this.#lastUpdate;
  }

  /** @type {(room: string, record: SignedRecord) => Promise<unknown>} */
  #remember(room, { entry, receipt }) {
    return this.#inTurn(async () => {
      const newest = await this.newest(room);
      if (!newest || newest.entry.index < entry.index)
        await this.memory.set(await this.#roomName(room), receipt);
    });
  }

  /**
   * Verifies a roll, and holds it against the newest receipt of its room.
   * @param {Roll} roll
   * @param {Http} http The caller's, so that a question to the log counts against its own quota.
   * @param {{signal?: AbortSignal, beforeSeed?: boolean}} options
   * @returns {Promise<CheckedRoll>}
   */
  async check(roll, http, { signal, beforeSeed }) {
    const key = await this.key(signal);
    const checked = await checkRoll(roll, key).catch((error) => {
      const fault = error.code === "other_key" ? new ContradictionError(key.text) : error;
      throw fault instanceof CheckError ? Object.assign(fault, { roll }) : fault;
    });
    const { room, records } = checked;
    const newest = await this.newest(room);
    const last = records[records.length - 1];
    if (newest) {
      const linked = records.some(({ leaf, entry }) => leaf === newest.leaf || entry.prev === newest.leaf);
      const isOlder = last.entry.index < newest.entry.index;
      // Paging back through a history asks the log once, and not for every roll.
      const settled = linked || (isOlder && !beforeSeed && this.#upheld.get(room) === newest.leaf);
      const fits = records.every((record) => canShareChain(newest, record));
      if (!fits || !(settled || (await logHolds(newest, http, signal)))) {
        throw Object.assign(new ContradictionError(newest.receipt, room), { roll });
      }
    }
    this.#upheld.set(room, (newest && newest.entry.index > last.entry.index ? newest : last).leaf);
    await this.#remember(room, last);
    return checked;
  }

  /** @type {(room: string, fetchExport: () => Promise<Response>, options: VerifyOptions) => Promise<Report>} */
  async verifyRoom(room, fetchExport, options) {
    const key = await this.key(options.signal, { waitForQuota: true });
    const newest = await this.newest(room);
    const { commits, forgotten } = await this.sent(room);
    const own = { ...options, commits: [...commits, ...(options.commits ?? [])] };
    const exported = bodyOf(await fetchExport(), options.signal);
    let continues = !newest;
    const report = await reportOn(async () => {
      const verified = await checkEvidence(exported, key, own, ({ leaf }) => {
        continues ||= leaf === newest?.leaf;
      });
      ensure(!verified.roll && verified.room === room, "seal", "the server sent another room's history");
      if (continues && verified.records.length) await this.#remember(room, verified.records[0]);
      return verified;
    });
    if (report.verdict === "verified" && newest && !continues)
      throw new ContradictionError(newest.receipt, room);
    if (report.code === "other_key") {
      const { keys } = await this.http.json("GET", "/v1/log", { signal: options.signal });
      if (!keys?.includes(key.text)) throw new ContradictionError(key.text);
    }
    return report.verdict === "verified" ? { ...report, forgotten } : report;
  }

  /** @param {string} room */
  async sent(room) {
    const name = `terning sent ${room}`;
    const stored = (await this.memory.get(name)) ?? ((await this.memory.forgot?.(name)) ? FORGOTTEN : null);
    const kept = stored?.split(" ") ?? [];
    return { commits: kept.filter((each) => each !== FORGOTTEN), forgotten: kept.includes(FORGOTTEN) };
  }

  /**
   * Notes that a commit's seed is this client's own, which a ticket's that it only throws is not.
   * @type {(room: string, commit: string) => Promise<unknown>}
   */
  keepCommit(room, commit) {
    return this.#inTurn(async () => {
      const { commits, forgotten } = await this.sent(room);
      const all = [...new Set([...commits, commit.slice(0, COMMIT_DIGITS)])];
      const mark = forgotten || all.length > COMMITS_PER_ROOM ? [FORGOTTEN] : [];
      await this.memory.set(`terning sent ${room}`, [...mark, ...all.slice(-COMMITS_PER_ROOM)].join(" "));
      this.#withCommits.delete(room);
      if (this.#withCommits.add(room).size <= ROOMS_WITH_COMMITS) return;
      const [oldest] = this.#withCommits;
      this.#withCommits.delete(oldest);
      await this.memory.set(`terning sent ${oldest}`, FORGOTTEN);
    });
  }

  /**
   * Ties a seed to one `open` before the seed leaves. A server that has seen it could suit a second to itself.
   * @param {string} commit
   * @param {SignedRecord} open
   * @param {boolean} isSaved Whether the caller kept the `open` with the seed, which is a tie by itself.
   */
  bindSeed(commit, open, isSaved) {
    const name = `terning seed ${commit}`;
    return this.#inTurn(async () => {
      const bound = await this.memory.get(name);
      ensure(!bound || bound === open.leaf, "pledge", "this seed was pledged to another open roll already");
      const isNew = async () => !(await this.memory.forgot?.(name));
      ensure(bound || isSaved || (await isNew()), "pledge", "this seed may have been pledged long ago");
      await this.memory.set(name, open.leaf);
    });
  }
}

/** @type {(remembered: Remembered, http: Http, signal?: AbortSignal) => Promise<boolean>} */
async function logHolds({ entry, receipt }, http, signal) {
  const query = { start: entry.index, limit: 1 };
  const { entries } = await http.json("GET", "/v1/log/entries", { query, signal });
  return textOf(String(entries?.[0])) === textOf(receipt);
}

/**
 * Whether two entries can both be in one room's history.
 * @type {(one: Remembered, other: Remembered) => boolean}
 */
function canShareChain(one, other) {
  if (one.entry.index === other.entry.index) return one.leaf === other.leaf;
  const [earlier, later] = one.entry.index < other.entry.index ? [one, other] : [other, one];
  const [before, after] = [earlier.entry, later.entry];
  if (after.prev === before.prev || after.prev === ZEROS) return false;
  if (ENDS.includes(before.kind) && ENDS.includes(after.kind) && before.seq === after.seq) return false;
  if (after.index === before.index + 1 && after.prev !== earlier.leaf) return false;
  return !beginsRoll(after) || (after.seq > before.seq && !["close", "delete"].includes(before.kind));
}
