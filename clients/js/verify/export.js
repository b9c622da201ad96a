/** An export: a chain of records that ends in a seal. It is checked in batches, so that it can stream. */

/** @import { VerifierKey } from "../log/notes.js" */
/** @import { SignedRecord } from "./record.js" */

import { CheckError, ensure, LaterFormatError } from "../errors.js";
import { textOf } from "../log/notes.js";
import { checkInclusion, leafHash, openCheckpoint } from "../log/tree.js";
import { LOBBY, readSeal, roomHash, ZEROS } from "./entries.js";
import { Gaps } from "./gaps.js";
import { oneStepDice } from "./life.js";
import { blame, notationOf, openRecord } from "./record.js";
import { RoomRules } from "./room.js";
import { checkShape, LAST_LINE, RECORD } from "./shapes.js";

// A larger roll is thrown again by itself, so that memory stays small and a page stays usable.
const MANY_DICE = 1_000;

export class ExportChain {
  /** @type {LaterFormatError | null} Once there is one, records are only checked by themselves. */
  #later = null;
  /** @type {RoomRules | null} */
  #rules = null;
  /** @type {string | null} */
  #room = null;
  #head = ZEROS;
  #index = -1;
  records = 0;
  /** @type {SignedRecord | null} */
  last = null;

  /**
   * @param {VerifierKey} key
   * @param {{onRecord: (record: SignedRecord) => void, breathe: () => Promise<void>}} listener
   */
  constructor(key, listener) {
    this.key = key;
    this.listener = listener;
  }

  get rolls() {
    return this.#rules?.rolls.length ?? 0;
  }

  /**
   * Checks the signatures side by side, then the rules in order, then the dice side by side.
   * @param {any[]} lines
   */
  async add(lines) {
    const opened = await Promise.allSettled(lines.map((line) => openRecord(line, this.key, RECORD)));
    /** @type {Promise<unknown>[]} Each resolves to its record's fault, if it has one. */
    const checks = [];
    for (const [nth, outcome] of opened.entries()) {
      const number = ++this.records;
      if (outcome.status === "fulfilled") {
        const record = outcome.value;
        this.#rules ??= new RoomRules(this.key, record.entry.room === (await roomHash(LOBBY)));
        checks.push(this.#link(record).catch((error) => placed(error, lines[nth], number)));
        if (this.#isLarge(record)) await checks.at(-1)?.then(this.listener.breathe);
      } else if (outcome.reason instanceof LaterFormatError) {
        this.#later ??= outcome.reason;
        this.#head = await leafHash(textOf(lines[nth].receipt));
        this.last = null;
      } else {
        checks.push(Promise.resolve(placed(outcome.reason, lines[nth], number)));
        break;
      }
    }
    const fault = (await Promise.all(checks)).find(Boolean);
    if (fault) throw fault;
  }

  /** @param {SignedRecord} record */
  async #link(record) {
    const { entry } = record;
    this.#room ??= entry.room;
    ensure(entry.room === this.#room, "chain", "it belongs to another room");
    ensure(entry.index > this.#index, "chain", "it is repeated or out of order");
    ensure(entry.prev === this.#head, "chain", "the record before it is missing or out of place");
    [this.#index, this.#head, this.last] = [entry.index, record.leaf, record];
    this.listener.onRecord(record);
    await (this.#later ? oneStepDice(record) : this.#rules?.add(record));
  }

  /** @param {SignedRecord} record */
  #isLarge({ entry, body }) {
    if (!body?.draws) return false;
    const settings = entry.kind === "roll" ? body : this.#rules?.rolls[entry.seq - 1]?.life.settings;
    return settings && settings.rounds * notationOf(settings).dice > MANY_DICE;
  }

  /**
   * Checks the seal, and the rules that need the whole history.
   * @param {any} line The export's last.
   * @param {readonly string[]} [commits] A player's own.
   */
  async end(line, commits) {
    checkShape(line, LAST_LINE, "the last line");
    const { key, last } = this;
    const [checkpoint, room] = await Promise.all([openCheckpoint(line.checkpoint, key), roomHash(line.room)]);
    ensure((this.#room ?? room) === room, "seal", "the last line names another room than the records");
    const gaps = new Gaps(commits);
    if (!this.#later) await this.#rules?.end(line.room, gaps, this.listener.breathe);

    const seal = readSeal(await key.open(line.seal));
    const fits = seal.origin === key.origin && seal.size === checkpoint.size;
    ensure(fits, "seal", "the seal was made for another checkpoint");
    ensure(seal.room === room, "seal", "the seal was made for another room");
    ensure(seal.head === this.#head, "seal", "the history does not end where its seal says");
    // After the seal, since the path also fails when the last record is missing, and says less.
    if (last) await checkInclusion(last.leaf, last.entry.index, line.path, checkpoint);
    ensure(this.records || !line.path.length, "log", "the last line has a path, but there is no record");
    if (this.#later) throw this.#later;
    const counted = line.room !== LOBBY || seal.restores === (this.#rules?.restores ?? 0);
    ensure(counted, "seal", "the seal counts other restores than the lobby has");

    if (!this.#rules?.closed) gaps.add("open_end");
    if (seal.restores) gaps.add("restored");
    gaps.add("other_histories");
    return { room: /** @type {string} */ (line.room), checkpoint, gaps };
  }
}

/**
 * Names a record, and its roll, in its fault. If its signature fails, the roll's number is only a claim.
 * @type {(error: unknown, line: any, number: number) => unknown}
 */
function placed(error, line, number) {
  const [, seq] = /\nseq (\d{1,15})\n/.exec(typeof line.receipt === "string" ? line.receipt : "") ?? [];
  const fault = blame(Number(seq), error);
  if (fault instanceof CheckError)
    fault.message = `record ${number}${fault.seq ? "," : ":"} ${fault.message}`;
  return fault;
}
