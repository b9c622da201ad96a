/** A roll's JSON, or a proof: it must show what its records say. */

/** @import { VerifierKey } from "../log/notes.js" */
/** @import { Checkpoint } from "../log/tree.js" */
/** @import { Result } from "../types/terning.js" */
/** @import { SignedRecord } from "./record.js" */

import { landed } from "../bands.js";
import { summaryOf, termsOf } from "../dice/roller.js";
import { CheckError, ensure, LaterFormatError } from "../errors.js";
import { checkInclusion, openCheckpoint } from "../log/tree.js";
import { beginsRoll, LOBBY, refHash, roomHash } from "./entries.js";
import { Gaps } from "./gaps.js";
import { oneStepDice, RollLife } from "./life.js";
import { blame, notationOf, openRecord } from "./record.js";
import { brief, checkFields, isObject, PROVED_RECORD, RECORD, ROLL } from "./shapes.js";

/**
 * @typedef {object} CheckedRoll
 * @property {string} room
 * @property {SignedRecord[]} records With the seeds' records, in the log's order.
 * @property {RollLife} life
 * @property {Result[] | null} results
 * @property {Checkpoint | null} checkpoint
 * @property {Gaps} gaps
 */

const MAX_UNSIGNED_FIELDS = 20;
const UNSET_IN_A_STUB = ["private", "faces", "bands", "landed", "waiting_for"];
const NULL_IN_A_STUB = [
  "by",
  "notation",
  "rounds",
  "parent",
  "throw",
  "max_throws",
  "held",
  "label",
  "terms",
];

/** @type {(roll: any, key: VerifierKey, commits?: readonly string[]) => Promise<CheckedRoll>} */
export async function checkRoll(roll, key, commits) {
  checkFields(roll, ROLL, "the roll");
  try {
    const checkpoint = roll.checkpoint === undefined ? null : await openCheckpoint(roll.checkpoint, key);
    const records = await openRecords(roll, key, checkpoint);
    const [first, ...later] = records;
    const life = new RollLife(first);
    let results = await oneStepDice(first);
    for (const record of later) results = (await life.add(record)) ?? results;

    const room = await roomHash(roll.room);
    const inRoom = records.every(({ entry }) => entry.room === room);
    ensure(inRoom, "shown", "its records belong to another room");
    ensure(roll.room !== LOBBY || !first.entry.hidden, "rules", "nothing in the lobby can be hidden");
    ensure(roll.room !== LOBBY || life.status !== "void", "rules", "nothing in the lobby can be voided");
    ensure(
      first.entry.ref === (await refHash(roll.room, roll.ref)),
      "shown",
      "its ref is not the signed one",
    );

    const signed = await signedFields(life, results, roll);
    checkShown(roll, signed);
    return { room: roll.room, records, life, results, checkpoint, gaps: gapsOf(roll, life, signed, commits) };
  } catch (error) {
    throw blame(Number.isSafeInteger(roll.seq) ? roll.seq : 0, error);
  }
}

/** @type {(roll: any, key: VerifierKey, checkpoint: Checkpoint | null) => Promise<SignedRecord[]>} */
async function openRecords(roll, key, checkpoint) {
  const firstSeed = roll.records.length;
  const outcomes = await Promise.allSettled(
    [...roll.records, ...(roll.seeds ?? [])].map(async (record, nth) => {
      const signed = await openRecord(record, key, checkpoint ? PROVED_RECORD : RECORD);
      const { kind, index } = signed.entry;
      ensure((kind === "seed") === nth >= firstSeed, "format", "seeds, and only they, go in `seeds`");
      if (checkpoint) await checkInclusion(signed.leaf, index, record.path, checkpoint);
      return signed;
    }),
  );
  const records = outcomes.flatMap((outcome) => (outcome.status === "fulfilled" ? [outcome.value] : []));
  const faults = outcomes.flatMap((outcome) => (outcome.status === "rejected" ? [outcome.reason] : []));
  if (faults.length) {
    // A later format is the verdict only when nothing else fails.
    const failure = faults.find((fault) => !(fault instanceof LaterFormatError));
    if (!failure) await Promise.all(records.map(oneStepDice));
    throw failure ?? faults[0];
  }
  const merged = [...records].sort((a, b) => a.entry.index - b.entry.index);
  const lists = [records.slice(0, firstSeed), records.slice(firstSeed), merged];
  ensure(lists.every(ascends) && beginsRoll(records[0].entry), "chain", "its records are out of order");
  return merged;
}

/** @param {SignedRecord[]} records */
const ascends = (records) =>
  records.every(({ entry }, nth) => !nth || entry.index > records[nth - 1].entry.index);

/**
 * What the roll's JSON must show. A field that is `undefined` here is left out while it is unset.
 * @type {(life: RollLife, results: Result[] | null, roll: any) => Promise<Record<string, unknown>>}
 */
async function signedFields(life, results, roll) {
  const { settings, text, seq, hidden, status } = life;
  const state = { seq, status, hidden };
  if (!settings) {
    const untold = Object.fromEntries(NULL_IN_A_STUB.map((name) => [name, null]));
    const unset = Object.fromEntries(UNSET_IN_A_STUB.map((name) => [name, undefined]));
    return { ...state, ...unset, ...untold, results: null, summary: null, omitted: "hidden" };
  }
  const leftOut = roll.omitted === "size";
  const totals = leftOut ? undefined : results?.map(({ total }) => total);
  const names = totals && text?.bands && landed(text.bands, totals);
  ensure(!names?.includes(undefined), "rules", "one of its totals is in none of its bands");
  return {
    ...state,
    id: settings.id,
    created_at: settings.time,
    by: settings.by,
    notation: settings.notation,
    rounds: settings.rounds,
    parent: settings.parent,
    throw: settings.throw,
    max_throws: settings.max_throws,
    held: settings.held.map(([position]) => position),
    player: text?.player ?? null,
    label: text?.label ?? null,
    erased: life.textMissing,
    terms: termsOf(notationOf(settings)),
    omitted: status !== "done" ? status : leftOut ? "size" : null,
    results: leftOut ? null : results,
    summary: results && summaryOf(results),
    ref: settings.ref,
    private: (hidden && settings.private) || undefined,
    faces: text?.faces,
    bands: text?.bands,
    landed: names,
    waiting_for: status === "open" && life.seeds.length ? await life.waitingFor() : undefined,
  };
}

/** @type {(roll: any, signed: Record<string, unknown>) => void} */
function checkShown(roll, signed) {
  for (const [name, value] of Object.entries(signed)) {
    const unset = roll[name] === null || (name === "private" && roll[name] === false);
    const given = name === "bands" && Array.isArray(roll.bands) ? roll.bands.map(withoutNulls) : roll[name];
    const found = differenceOf(value === undefined && unset ? undefined : given, value);
    if (found) {
      const [place, shown, right] = [name + found.place, brief(found.shown), brief(found.right)];
      throw new CheckError("shown", `it shows ${place} as ${shown}, but the signed records give ${right}`);
    }
  }
  ensure(
    unsignedNames(roll, signed).length <= MAX_UNSIGNED_FIELDS,
    "format",
    "it has too many unknown fields",
  );
}

/**
 * A band without its null ends, which mean the same as ends that are left out.
 * @param {any} band
 */
const withoutNulls = (band) =>
  isObject(band) ? Object.fromEntries(Object.entries(band).filter(([, value]) => value !== null)) : band;

/** @type {(roll: object, signed: object) => string[]} */
function unsignedNames(roll, signed) {
  const structure = ["room", "records", "seeds", "ref", "checkpoint"];
  return Object.keys(roll).filter((name) => !Object.hasOwn(signed, name) && !structure.includes(name));
}

/** @type {(shown: any, right: any) => {place: string, shown: unknown, right: unknown} | null} */
function differenceOf(shown, right) {
  if (shown === right) return null;
  const lists = Array.isArray(right) && Array.isArray(shown) && shown.length === right.length;
  const objects =
    isObject(right) && isObject(shown) && Object.keys(shown).length === Object.keys(right).length;
  if (!lists && !objects) return { place: "", shown, right };
  for (const name of lists ? right.keys() : Object.keys(right)) {
    if (name === "mean_total" && isNear(shown[name], right[name])) continue;
    const found = differenceOf(shown[name], right[name]);
    if (found) return { ...found, place: (lists ? `[${name}]` : `.${name}`) + found.place };
  }
  return null;
}

/**
 * Whether two means differ only in their last digit, as they may where totals add up to more than a float holds.
 * @type {(shown: unknown, right: number) => boolean}
 */
const isNear = (shown, right) =>
  typeof shown === "number" && Math.abs(shown - right) <= 2 * Number.EPSILON * Math.abs(right);

/** @type {(roll: any, life: RollLife, signed: object, own?: readonly string[]) => Gaps} */
function gapsOf(roll, life, signed, own) {
  const gaps = new Gaps(own);
  const commits = life.settings?.client_commits ?? [];
  life.noteGaps(gaps);
  if (life.textMissing) gaps.add("text_missing", life.seq);
  if (roll.omitted === "size") gaps.add("results_omitted", life.seq);
  if (new Set(commits).size < commits.length) gaps.add("reused_commit", life.seq);
  if (life.settings?.parent) gaps.add("held_dice", life.seq);
  if (roll.checkpoint === undefined) gaps.add("inclusion", life.seq);
  gaps.add("other_tries", life.seq);
  if (unsignedNames(roll, signed).some((name) => roll[name] !== null)) gaps.add("unsigned_fields", life.seq);
  return gaps;
}
