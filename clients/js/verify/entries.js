/** The texts that the log signs: entries and seals. */

import { sha256 } from "../bytes.js";
import { ensure, LaterFormatError } from "../errors.js";
import { BODIES } from "./shapes.js";

/**
 * @typedef {object} Entry
 * @property {string} origin
 * @property {number} index
 * @property {string} room The hash of the room's id.
 * @property {string} kind
 * @property {boolean} hidden
 * @property {number} seq
 * @property {string} prev
 * @property {string} body The body's hash.
 * @property {string} ref The ref's hash, or zeros.
 */

export const LOBBY = "lobby";
export const ZEROS = "0".repeat(64);

const [NUMBER, HASH, WORD] = ["(0|[1-9]\\d{0,14})", "([0-9a-f]{64})", "(\\S+)"];
/** @param {string[]} lines */
const linesOf = (...lines) => new RegExp(`^${lines.join("\n")}$`);
const ENTRY = linesOf(
  "terning-entry/v([123])",
  `log ${WORD}`,
  `index ${NUMBER}`,
  `room ${HASH}`,
  `kind ${WORD}`,
  "hidden ([01])",
  `seq ${NUMBER}`,
  `prev ${HASH}`,
  `body ${HASH}`,
  `(?:ref ${HASH}\n)?`,
);
const SEAL = linesOf(
  "terning-seal/v1",
  `log ${WORD}`,
  `size ${NUMBER}`,
  `restores ${NUMBER}`,
  `room ${HASH}`,
  `head ${HASH}\n`,
);

/** @param {string} room */
export const roomHash = (room) => sha256("terning/v1 room", room);

/** @type {(room: string, ref: string | null | undefined) => Promise<string>} */
export const refHash = async (room, ref) => (ref ? sha256("terning/v2 ref", room, "\n", ref) : ZEROS);

/** @param {Entry} entry */
export const beginsRoll = ({ kind }) => kind === "roll" || kind === "open";

/** @type {(text: string, name: string, newest: number) => void} */
function refuseLater(text, name, newest) {
  const [, format, found, version] = /^(terning-(\w+)\/v([1-9]\d*))\n/.exec(text) ?? [];
  if (found === name && Number(version) > newest) throw new LaterFormatError(format.slice(0, 40));
}

/** @type {(text: string) => Entry} */
export function readEntry(text) {
  refuseLater(text, "entry", 3);
  const [, version, origin, index, room, kind, hidden, seq, prev, body, ref] = ENTRY.exec(text) ?? [];
  const isEntry = (version === "1") === !ref && Object.hasOwn(BODIES, kind);
  ensure(isEntry, "format", "its receipt is not an entry of the log");
  return {
    origin,
    index: Number(index),
    room,
    kind,
    hidden: hidden === "1",
    seq: Number(seq),
    prev,
    body,
    ref: ref ?? ZEROS,
  };
}

/** @param {string} text */
export function readSeal(text) {
  refuseLater(text, "seal", 1);
  const [, origin, size, restores, room, head] = SEAL.exec(text) ?? [];
  ensure(origin, "format", "its seal is not a seal");
  return { origin, size: Number(size), restores: Number(restores), room, head };
}
