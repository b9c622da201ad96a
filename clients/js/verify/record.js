/** One record by itself: its signature, its hashes, its fields and the settings that it names. */

/** @import { Notation } from "../dice/syntax.js" */
/** @import { VerifierKey } from "../log/notes.js" */
/** @import { Band, Held, LogRecord } from "../types/terning.js" */
/** @import { Entry } from "./entries.js" */
/** @import { Shape } from "./shapes.js" */

import { firstOverlap } from "../bands.js";
import { sha256 } from "../bytes.js";
import { fitsFaces, parseCanonical } from "../dice/notation.js";
import { checkSetup } from "../dice/roller.js";
import { CheckError, ensure, NotationError } from "../errors.js";
import { textOf } from "../log/notes.js";
import { leafHash } from "../log/tree.js";
import { beginsRoll, readEntry, ZEROS } from "./entries.js";
import { parseJson } from "./json.js";
import { BODIES, checkFields, checkShape, TEXT } from "./shapes.js";

/**
 * @typedef {object} Settings The body of a `roll` or an `open`.
 * @property {string} id
 * @property {string} time
 * @property {string} by
 * @property {string} notation
 * @property {number} rounds
 * @property {boolean} hidden
 * @property {number | null} max_throws
 * @property {string | null} parent
 * @property {number} throw
 * @property {Held} held
 * @property {string | null} text
 * @property {string} [ref]
 * @property {true} [private]
 * @property {string} [server_commit]
 * @property {string[]} [client_commits]
 */

/** @typedef {{player: string | null, label: string | null, faces?: string[], bands?: Band[]}} RollText */

/**
 * @typedef {object} SignedRecord
 * @property {string} receipt
 * @property {Entry} entry
 * @property {string} leaf
 * @property {any} body The fields of the entry's kind, or null if it is withheld.
 * @property {RollText | null} text
 */

const CACHED_NOTATIONS = 256;
/** @type {Map<string, Notation>} */
const notations = new Map();

/** @type {(record: LogRecord, key: VerifierKey, shape: Shape) => Promise<SignedRecord>} */
export async function openRecord(record, key, shape) {
  checkFields(record, { receipt: shape.receipt }, "a record");
  const { receipt } = record;
  const [signed, leaf, bodyHash, textHash] = await Promise.all([
    key.open(receipt),
    leafHash(textOf(receipt)),
    typeof record.body === "string" ? sha256(record.body) : null,
    typeof record.text === "string" ? sha256(record.text) : null,
  ]);
  // A later version may have other fields, so the version is read first.
  const entry = readEntry(signed);
  checkShape(record, shape, "a record");
  checkEntry(entry, key);
  ensure(bodyHash === null || bodyHash === entry.body, "altered", "its body is not what was signed");
  ensure(bodyHash !== null || entry.hidden, "altered", "its body is missing, though it is not hidden");
  const body = record.body === null ? null : readPart(record.body, BODIES[entry.kind], "its body");
  ensure(textHash === null || textHash === body?.text, "altered", "its text is not what was signed");
  const text = record.text === null ? null : readPart(record.text, TEXT, "its text");
  if (body && beginsRoll(entry)) checkSettings(body, text, entry);
  return { receipt, entry, leaf, body, text };
}

/** @type {(json: string, shape: Shape, what: string) => any} */
function readPart(json, shape, what) {
  const part = parseJson(json, { floats: false });
  checkShape(part, shape, what);
  return part;
}

/** @type {(entry: Entry, key: VerifierKey) => void} */
function checkEntry(entry, key) {
  const { kind, seq, hidden } = entry;
  const ofRoom = !("id" in BODIES[kind]);
  const cannot = `an entry of the kind ${kind} cannot`;
  ensure(entry.origin === key.origin, "format", "it belongs to another log");
  ensure(ofRoom === (seq === 0), "format", `${cannot} have the number ${seq}`);
  ensure(!hidden || !(ofRoom || kind === "reveal"), "format", `${cannot} be hidden`);
  ensure(entry.ref === ZEROS || beginsRoll(entry), "format", `${cannot} have a ref`);
}

/** @type {(settings: Settings, text: RollText | null, entry: Entry) => void} */
function checkSettings(settings, text, entry) {
  const { hidden, parent, held, max_throws } = settings;
  ensure(hidden === entry.hidden, "rules", "its body and its receipt differ on whether it is hidden");
  ensure(hidden || !settings.private, "rules", "it is private but not hidden");
  ensure(!settings.ref === (entry.ref === ZEROS), "rules", "its body and its receipt differ on its ref");
  const readable = !hidden || settings.by === "owner" || settings.private;
  ensure(readable || entry.kind === "roll", "rules", "a player's roll cannot be both hidden and two-step");
  ensure((settings.throw === 1) === (parent === null), "rules", "a first throw, and no other, has no parent");
  ensure(parent !== null || !held.length, "rules", "nothing can be held in a turn's first throw");
  ensure(settings.throw <= (max_throws ?? Infinity), "rules", `its turn allows only ${max_throws} throws`);

  const notation = notationOf(settings);
  checkSetup(notation, settings.rounds, held);
  ensure(!text?.faces || fitsFaces(notation, text.faces), "rules", "its named faces do not fit its notation");
  const shared = firstOverlap(text?.bands ?? []);
  ensure(shared === undefined, "rules", `two of its bands hold the total ${shared}`);
}

/** @param {Settings} settings */
export function notationOf({ notation: text }) {
  const notation = notations.get(text) ?? parseCanonical(text);
  ensure(notation.canonical === text, "rules", "its notation is not in canonical form");
  if (notations.size >= CACHED_NOTATIONS) notations.clear();
  notations.set(text, notation);
  return notation;
}

/**
 * Names the roll in a check's fault, unless it names one already. A room's own entries have the number 0.
 * @type {(seq: number, error: unknown) => unknown}
 */
export function blame(seq, error) {
  const fault = error instanceof NotationError ? new CheckError("rules", error.message) : error;
  if (!(fault instanceof CheckError) || !(seq > 0) || fault.seq) return fault;
  return Object.assign(fault, { seq, message: `roll ${seq}: ${fault.message}` });
}
