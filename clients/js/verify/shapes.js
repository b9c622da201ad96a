/** What each field of the formats may hold. */

/// <reference lib="es2024.string" />

import { CheckError, ensure } from "../errors.js";

/** @typedef {(value: any) => boolean} Rule */
/** @typedef {Record<string, Rule>} Shape */

export const MAX_SEEDS = 8;

/** @type {(pattern: RegExp) => Rule} */
const matching = (pattern) => (value) => typeof value === "string" && pattern.test(value);
/** @type {(rule: Rule) => Rule} */
const orNull = (rule) => (value) => value === null || rule(value);
/** @type {(rule: Rule) => Rule} */
const optional = (rule) => (value) => value === undefined || rule(value);
/** @type {(rule: Rule, least?: number, most?: number) => Rule} */
const listOf =
  (rule, least = 0, most = Infinity) =>
  (value) =>
    Array.isArray(value) && value.length >= least && value.length <= most && value.every(rule);

/** @type {Rule} */
export const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
/** @type {Rule} JSON can spell half of a surrogate pair, which has no UTF-8 bytes to hash. */
const string = (value) => typeof value === "string" && value.isWellFormed();
/** @type {Rule} */
const natural = (value) => Number.isSafeInteger(value) && value >= 0;
/** @type {Rule} */
const count = (value) => natural(value) && value > 0;
const id = matching(/^[\w-]{1,64}$/);
const hex = matching(/^[0-9a-f]{64}$/);
const time = matching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/);
const ref = matching(/^[\w.:-]{1,80}$/);
const pairs = listOf(listOf(natural, 2, 2));
const seeds = listOf(hex, 1, MAX_SEEDS);
const path = listOf(string);
/** @type {(longest: number) => Rule} */
const nameOf = (longest) => (value) => string(value) && value !== "" && [...value].length <= longest;
/** @type {Rule} */
const band = (value) => {
  if (!isObject(value)) return false;
  const { min, max, name, ...others } = value;
  const ends = [min, max].every(optional(Number.isSafeInteger)) && !(min > max);
  return ends && nameOf(80)(name) && !Object.keys(others).length;
};

export const RECORD = { receipt: string, body: orNull(string), text: orNull(string) };
export const PROVED_RECORD = { ...RECORD, path };
export const LAST_LINE = { room: id, seal: string, checkpoint: string, path };
export const TEXT = {
  player: orNull(string),
  label: orNull(string),
  faces: optional(listOf(nameOf(24), 2, 100)),
  bands: optional(listOf(band, 2, 100)),
  salt: hex,
};
export const ROLL = {
  id,
  room: id,
  records: listOf(isObject, 1, 3),
  seeds: optional(orNull(listOf(isObject, 0, MAX_SEEDS))),
  ref: optional(orNull(ref)),
  checkpoint: optional(string),
};

/** @type {Shape} */
const SETTINGS = {
  id,
  time,
  by: id,
  notation: string,
  rounds: count,
  hidden: (value) => typeof value === "boolean",
  max_throws: orNull(count),
  parent: orNull(id),
  throw: count,
  held: pairs,
  text: orNull(hex),
  ref: optional(ref),
  private: optional((value) => value === true),
};
const OUTCOME = { server_seed: hex, draws: pairs, digest: hex };

/** @type {Record<string, Shape>} By the entry's kind. */
export const BODIES = {
  roll: { ...SETTINGS, ...OUTCOME },
  open: { ...SETTINGS, server_commit: hex, client_commits: seeds },
  seed: { id, time, client_seed: hex },
  finish: { id, time, client_seeds: seeds, ...OUTCOME },
  void: { id, time, server_seed: hex },
  reveal: { id, time },
  erase: { time, seqs: pairs },
  restore: { time, lost_checkpoint: orNull(string) },
  close: { time, last_seq: natural },
  delete: { time, last_seq: natural },
};

/**
 * The value is an object whose fields keep the shape's rules. It may have others.
 * @type {(value: any, shape: Shape, what: string) => void}
 */
export function checkFields(value, shape, what) {
  ensure(isObject(value), "format", `${what} is not a JSON object`);
  for (const name in shape) {
    if (!shape[name](value[name])) throw new CheckError("format", `${what} has no valid field '${name}'`);
  }
}

/**
 * The value is an object with the shape's fields, and no others.
 * @type {(value: any, shape: Shape, what: string) => void}
 */
export function checkShape(value, shape, what) {
  checkFields(value, shape, what);
  const unknown = Object.keys(value).find((name) => !Object.hasOwn(shape, name));
  if (unknown !== undefined)
    throw new CheckError("format", `${what} has an unknown field, ${brief(unknown)}`);
}

/**
 * A stranger's value, short enough for a message.
 * @param {unknown} value
 */
export const brief = (value) => JSON.stringify(value)?.slice(0, 60) ?? "nothing";
