/** The rules between a room's rolls: their numbers, turns, refs and erasures, and the room's end. */

/** @import { VerifierKey } from "../log/notes.js" */
/** @import { Result } from "../types/terning.js" */
/** @import { Gaps } from "./gaps.js" */
/** @import { Settings, SignedRecord } from "./record.js" */

import { spellBand } from "../bands.js";
import { firstFaces } from "../dice/roller.js";
import { CheckError, ensure } from "../errors.js";
import { textOf } from "../log/notes.js";
import { readCheckpoint } from "../log/tree.js";
import { beginsRoll, refHash, ZEROS } from "./entries.js";
import { oneStepDice, RollLife } from "./life.js";
import { blame, notationOf } from "./record.js";

/**
 * @typedef {object} RoomRoll
 * @property {RollLife} life
 * @property {string} [ref] Its entry's ref line, if it has a ref.
 * @property {string} [firstBy] The `by` of its turn's first throw.
 * @property {Promise<number[] | null>} [faces] What a reroll could hold.
 * @property {RollLife} [reroll] Its newest.
 * @property {boolean} [erased]
 */

/**
 * Holds each of a room's records against those before it.
 * As in `RollLife`, `add` changes the state at once and returns a promise for the checks that need hashes.
 */
export class RoomRules {
  /** @type {RoomRoll[]} By `seq` less 1. */
  rolls = [];
  /** @type {Map<string, RoomRoll>} */
  #byId = new Map();
  /** @type {Map<string, RollLife>} The newest roll with each ref line. */
  #byRef = new Map();
  restores = 0;
  closed = false;
  #deleted = false;

  /**
   * @param {VerifierKey} key
   * @param {boolean} isLobby
   */
  constructor(key, isLobby) {
    this.key = key;
    this.isLobby = isLobby;
  }

  /** @param {SignedRecord} record */
  async add(record) {
    const { entry } = record;
    ensure(!this.#deleted, "rules", "an entry follows the room's deletion");
    ensure(!this.isLobby || !entry.hidden, "rules", "nothing in the lobby can be hidden");
    ensure(!this.isLobby || entry.kind !== "void", "rules", "nothing in the lobby can be voided");
    if (entry.seq === 0) return this.#addOwnEntry(record);
    if (beginsRoll(entry)) return this.#begin(record);
    const roll = this.rolls[entry.seq - 1];
    ensure(roll, "chain", `there is no such roll before this ${entry.kind}`);
    const thrown = roll.life.add(record);
    await (entry.kind === "finish" ? keepFaces(roll, thrown) : thrown);
  }

  /** @param {SignedRecord} record */
  async #begin(record) {
    const { entry, body } = record;
    const due = this.rolls.length + 1;
    const namesake = this.#byRef.get(entry.ref);
    ensure(entry.seq === due, "chain", `this should be roll ${due}`);
    ensure(!this.closed, "rules", "it begins after the room was closed");
    ensure(isGone(namesake), "rules", `it has the same ref as roll ${namesake?.seq}, which was not voided`);

    /** @type {RoomRoll} */
    const roll = { life: new RollLife(record), firstBy: body?.by };
    this.rolls.push(roll);
    if (entry.ref !== ZEROS) {
      roll.ref = entry.ref;
      this.#byRef.set(entry.ref, roll.life);
    }
    if (!body) return;
    const twin = this.#byId.get(body.id);
    ensure(!twin, "rules", `it has the same id as roll ${twin?.life.seq}`);
    const parent = body.parent === null ? null : this.#follow(roll, body);
    this.#byId.set(body.id, roll);
    await Promise.all([keepFaces(roll, oneStepDice(record)), parent && checkHeld(body, parent)]);
  }

  /**
   * Holds a reroll against its parent, and returns the parent.
   * @type {(roll: RoomRoll, settings: Settings) => RoomRoll}
   */
  #follow(roll, settings) {
    const parent = this.#byId.get(settings.parent ?? "");
    const before = parent?.life.settings;
    ensure(parent && before, "turn", "it rerolls a roll that is not shown before it");
    const [life, earlier] = [roll.life, parent.life];
    ensure(earlier.status === "done", "turn", `it rerolls roll ${earlier.seq}, which was not finished`);
    ensure(this.isLobby || isGone(parent.reroll), "turn", `roll ${earlier.seq} had been rerolled already`);
    parent.reroll = life;
    roll.firstBy = parent.firstBy;

    const erased = life.textMissing || earlier.textMissing;
    const follows = {
      notation: settings.notation === before.notation,
      rounds: settings.rounds === before.rounds,
      max_throws: settings.max_throws === before.max_throws,
      throw: settings.throw === before.throw + 1,
      by: ["owner", settings.private ? parent.firstBy : before.by].includes(settings.by),
      hidden: settings.hidden === earlier.hidden,
      private: Boolean(settings.private) === Boolean(earlier.hidden && before.private),
      player: erased || (life.text?.player ?? null) === (earlier.text?.player ?? null),
      faces: erased || JSON.stringify(life.text?.faces) === JSON.stringify(earlier.text?.faces),
      bands: erased || bandsOf(life) === bandsOf(earlier),
    };
    for (const [name, holds] of Object.entries(follows)) {
      ensure(holds, "turn", `its '${name}' does not follow from roll ${earlier.seq}, which it rerolls`);
    }
    return parent;
  }

  /** @param {SignedRecord} record */
  async #addOwnEntry({ entry: { kind }, body }) {
    if (kind === "erase") return this.#erase(body.seqs);
    if (kind === "restore") {
      ensure(this.isLobby, "rules", "a restore belongs in the lobby");
      this.restores++;
      // The receipt vouches for it. Its own signature may be an earlier key's, since a body never changes.
      if (body.lost_checkpoint !== null) readCheckpoint(textOf(body.lost_checkpoint), this.key.origin);
      return;
    }
    ensure(body.last_seq === this.rolls.length, "rules", `its ${kind} names another roll than the last`);
    ensure(this.closed === (kind === "delete"), "rules", "a room is closed once, and before it is deleted");
    this.closed = true;
    this.#deleted = kind === "delete";
  }

  /** @param {[number, number][]} ranges */
  #erase(ranges) {
    let previous = 0;
    for (const [first, last] of ranges) {
      ensure(previous < first && first <= last, "rules", "an erasure lists its rolls out of order");
      ensure(last <= this.rolls.length, "rules", "an erasure lists a roll that was not yet made");
      for (let seq = first; seq <= last; seq++) this.rolls[seq - 1].erased = true;
      previous = last;
    }
  }

  /**
   * The checks that need the whole history, or the room's id, which only the last line tells.
   * @param {string} room
   * @param {Gaps} gaps
   * @param {() => Promise<void>} breathe
   */
  async end(room, gaps, breathe) {
    for (const { life, ref } of this.rolls.filter((roll) => roll.ref)) {
      if (life.settings && ref !== (await refHash(room, life.settings.ref))) {
        throw blame(life.seq, new CheckError("rules", "its ref is not the one in its receipt"));
      }
      await breathe();
    }
    const commits = new Set();
    for (const { life, erased } of this.rolls) {
      if (life.textMissing && !erased) {
        throw blame(
          life.seq,
          new CheckError("altered", "its name and label are missing, but were not erased"),
        );
      }
      life.noteGaps(gaps);
      if (life.textMissing) gaps.add("erased", life.seq);
      const own = life.settings?.client_commits ?? [];
      const ifAllNew = commits.size + own.length;
      for (const commit of own) commits.add(commit);
      if (commits.size < ifAllNew) gaps.add("reused_commit", life.seq);
    }
  }
}

/**
 * Whether no roll holds a ref or a parent: none took it, or the last that did is void.
 * @param {RollLife | undefined} holder
 */
const isGone = (holder) => !holder || holder.status === "void";

/** @param {RollLife} life */
const bandsOf = ({ text }) => JSON.stringify(text?.bands?.map(spellBand));

/**
 * Notes the faces that a reroll of this roll could hold.
 * @type {(roll: RoomRoll, thrown: Promise<Result[] | null>) => Promise<unknown>}
 */
function keepFaces(roll, thrown) {
  const { settings } = roll.life;
  roll.faces = thrown.then((results) => {
    if (!settings || results?.length !== 1) return null;
    const notation = notationOf(settings);
    return notation.holdable ? firstFaces(notation, results[0]) : null;
  });
  return roll.faces;
}

/** @type {(settings: Settings, parent: RoomRoll) => Promise<void>} */
async function checkHeld({ held }, parent) {
  const faces = await parent.faces;
  for (const [position, face] of held) {
    const had = faces?.[position];
    ensure(face === had, "turn", `it holds a ${face} where roll ${parent.life.seq} had a ${had}`);
  }
}
