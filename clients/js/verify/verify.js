/** From a file of any kind to a report. */

/** @import * as Public from "../types/terning.js" */
/** @import { CheckCode, Evidence, Report, VerifyOptions } from "../types/terning.js" */
/** @import { Checkpoint } from "../log/tree.js" */
/** @import { SignedRecord } from "./record.js" */

import { CheckError, ensure } from "../errors.js";
import { VerifierKey } from "../log/notes.js";
import { ExportChain } from "./export.js";
import { COMMIT_DIGITS, Gaps } from "./gaps.js";
import { objectsIn } from "./json.js";
import { ensureEvidence, HEAD_CHARACTERS } from "./recognition.js";
import { checkRoll } from "./roll.js";

/**
 * @typedef {object} Verified
 * @property {string} room
 * @property {number} rolls
 * @property {Gaps} gaps
 * @property {Checkpoint | null} checkpoint
 * @property {SignedRecord[]} records A roll's own, or an export's last, which vouches for those before it.
 * @property {{id: string, seq: number} | null} roll Null for an export.
 */

const BATCH = 64;
const BATCH_LENGTH = 1 << 20;
const BUSY_MS = 25;
/** @type {CheckCode[]} What kept a check from being made, as opposed to what it found to be wrong. */
const OBSTACLES = ["unreadable", "unrelated", "later_format", "bad_key", "unsupported"];

/** @type {typeof Public.verify} */
export async function verify(evidence, { key: keyText, ...options }) {
  const key = await VerifierKey.read(keyText);
  return reportOn(() => checkEvidence(evidence, key, options));
}

/** @type {(check: () => Promise<Verified>) => Promise<Report>} */
export async function reportOn(check) {
  try {
    const { room, rolls, gaps } = await check();
    return { verdict: "verified", reason: null, room, rolls, ...gaps.findings() };
  } catch (error) {
    if (!(error instanceof CheckError)) throw error;
    return reportOfFault(error);
  }
}

/** @type {(fault: Pick<Public.CheckError, "message" | "code" | "seq">) => Report} */
export function reportOfFault({ message, code, seq }) {
  const verdict = OBSTACLES.includes(code) ? "not_checked" : "failed";
  const nothing = { room: null, rolls: 0, ...new Gaps().findings(), gaps: [] };
  return { verdict, reason: message, ...nothing, code, ...(seq && { seq }) };
}

/**
 * @param {Evidence} evidence
 * @param {VerifierKey} key
 * @param {VerifyOptions} options
 * @param {(record: SignedRecord) => void} [onRecord]
 * @returns {Promise<Verified>}
 */
async function checkFile(evidence, key, options, onRecord = () => {}) {
  let [read, head] = [0, ""];
  const objects = objectsIn(evidence, (length, text) => {
    read += length;
    head += text.slice(0, HEAD_CHARACTERS - head.length);
  });
  try {
    return await checkObjects(objects, key, onRecord, () => read, options);
  } catch (error) {
    if (error instanceof CheckError && error.code !== "unreadable") ensureEvidence(head);
    throw error;
  }
}

/**
 * @param {AsyncIterable<any>} objects
 * @param {VerifierKey} key
 * @param {(record: SignedRecord) => void} onRecord
 * @param {() => number} read How much of the file has been read.
 * @param {VerifyOptions} options
 * @returns {Promise<Verified>}
 */
async function checkObjects(objects, key, onRecord, read, { onProgress, signal, commits }) {
  const showProgress = () => onProgress?.({ rolls: chain.rolls, read: read() });
  let lastBreath = performance.now();
  const breathe = async () => {
    signal?.throwIfAborted();
    if (performance.now() - lastBreath < BUSY_MS) return;
    showProgress();
    await nextTask();
    lastBreath = performance.now();
  };
  const chain = new ExportChain(key, { onRecord, breathe });

  /** @type {any[]} The newest line stays here until it is known whether it is the last. */
  const lines = [];
  let checkedTo = 0;
  try {
    for await (const line of objects) {
      if (lines.push(line) <= BATCH && read() - checkedTo <= BATCH_LENGTH) continue;
      await chain.add(lines.splice(0, lines.length - 1));
      checkedTo = read();
      await breathe();
    }
  } catch (error) {
    // A bad record that came before the unreadable part is the first fault.
    if (error instanceof CheckError && lines.length > 1) await chain.add(lines.slice(0, -1));
    throw error;
  }
  ensure(lines.length, "format", "the file is empty");
  const last = lines.pop();
  if ("records" in last && !lines.length && !chain.records) {
    const { room, records, checkpoint, gaps, life } = await checkRoll(last, key, commits);
    records.forEach(onRecord);
    return { room, rolls: 1, gaps, checkpoint, records, roll: { id: last.id, seq: life.seq } };
  }
  await chain.add("receipt" in last ? [...lines, last] : lines);
  ensure(!("receipt" in last), "cut_off", "the export is cut off before its seal");
  ensure(chain.records || "seal" in last, "format", "it has no signed records");
  const ended = await chain.end(last, commits);
  showProgress();
  return { ...ended, rolls: chain.rolls, records: chain.last ? [chain.last] : [], roll: null };
}

/**
 * A whole commit, or its start as `sentCommits` gives it.
 * @param {string} given
 */
function readCommit(given) {
  const commit = String(given).trim().toLowerCase();
  if (/^[0-9a-f]+$/.test(commit) && [64, COMMIT_DIGITS].includes(commit.length)) return commit;
  throw new TypeError("`commits` is a list, and each is 64 hex digits");
}

/** Lets a page draw and take input. A timer would do, but tabs in the background slow those down. */
function nextTask() {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(null);
  });
}

/**
 * Checks the evidence and, with `since`, that it continues that earlier file.
 * @type {typeof checkFile}
 */
export async function checkEvidence(evidence, key, given, onRecord) {
  const options = { ...given, commits: given.commits?.map(readCommit) };
  if (options.since === undefined) return checkFile(evidence, key, options, onRecord);
  const sinceKey = options.sinceKey ? await VerifierKey.read(options.sinceKey) : key;
  const earlier = await checkFile(options.since, sinceKey, { signal: options.signal }).catch((error) => {
    if (error instanceof CheckError) error.message = `the earlier file: ${error.message}`;
    throw error;
  });
  const missing = new Set(earlier.records.map(({ leaf }) => leaf));
  // An export's seal says that the room had no further entry below its checkpoint's size.
  const sealed = earlier.roll ? 0 : (earlier.checkpoint?.size ?? 0);
  const lastIndex = earlier.records.at(-1)?.entry.index ?? -1;
  let slippedIn = false;
  const now = await checkFile(evidence, key, options, (record) => {
    const { leaf, entry } = record;
    onRecord?.(record);
    missing.delete(leaf);
    slippedIn ||= entry.index > lastIndex && entry.index < sealed;
  });

  const [before, after] = [earlier.checkpoint, now.checkpoint];
  if (before && after) {
    ensure(after.size >= before.size, "history", "the log has shrunk since the earlier file");
    ensure(after.size > before.size || after.root === before.root, "history", "the log has another root now");
  }
  const sameRoom = now.room === earlier.room;
  const sameRoll = now.roll?.id === earlier.roll?.id || (sameRoom && now.roll?.seq === earlier.roll?.seq);
  const mustContain = now.roll ? sameRoll : sameRoom;
  const continues = !(mustContain && missing.size) && !(sameRoom && slippedIn);
  ensure(continues, "history", "it does not continue the earlier file");
  ensure(
    mustContain,
    "unrelated",
    "the earlier file cannot be compared: this is not its roll or its room's export",
  );
  return now;
}
