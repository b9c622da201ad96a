/** What a caller asked for, to hold against what a server signed before it gets a seed. */

/** @import { RerollRequest, RollRequest } from "../types/terning.js" */
/** @import { CheckedRoll } from "../verify/roll.js" */

import { readBand } from "../bands.js";
import { heldFaces } from "../dice/roller.js";
import { plainText } from "../dice/spelling.js";
import { parse } from "../dice/typed.js";
import { ensure, NotationError } from "../errors.js";
import { brief } from "../verify/shapes.js";

/** @typedef {Record<string, unknown>} Agreement Each signed field's value, a test of it, or undefined for any. */

// As in `1d20+5 to hit`.
const TRAILING_WORDS = /(?<=[\d)%])\s+(?!(?:[kd][hl]|r[ro]?|df)\b)\p{L}{2}[\p{L}\s]*$/iu;
const ROLL_FIELDS =
  "notation sides count modifier dialect strict rounds max_throws faces bands label player hidden private ref";
const REROLL_FIELDS = "hold label ref";
const WITHHELD =
  "the roll is hidden from this token, so it cannot be checked; `checked: false` rolls without";

/**
 * Text in the form in which names are compared: with no spaces at the ends, and with accents composed.
 * @param {string | null | undefined} text
 */
const plain = (text) => text?.normalize("NFC").trim() || undefined;

/**
 * A test that a label has no word which the source lacks. One that was not asked for comes from the notation
 * or the parent.
 * @type {(source: unknown) => (label?: string) => boolean}
 */
const takenFrom = (source) => (label) =>
  wordsOf(label).every((word) => wordsOf(source).some((own) => own.includes(word)));

/** @param {unknown} text */
const wordsOf = (text) => [
  ...(String(text ?? "")
    .normalize("NFKC")
    .match(/[\p{L}\p{N}]+/gu) ?? []),
];

/**
 * Reads a flag, which must be a boolean. The API takes more spellings, but one that was misread here would
 * leave a roll open, with its `ref` taken.
 * @param {unknown} flag
 */
function isSet(flag) {
  if (typeof (flag ?? false) !== "boolean") throw new TypeError("`hidden` and `private` are true or false");
  return flag === true;
}

/**
 * Refuses a field that such a request does not have. A misspelt one would pass for agreed, and never be checked.
 * @type {(request: object, kind: "roll" | "reroll") => void}
 */
export function refuseUnknownFields(request, kind) {
  const known = (kind === "roll" ? ROLL_FIELDS : REROLL_FIELDS).split(" ");
  for (const [name, value] of Object.entries(request)) {
    if (value !== undefined && !known.includes(name)) throw new TypeError(`a ${kind} has no \`${name}\``);
  }
}

/**
 * The canonical form of the dice that a request names, where this client is sure of it.
 * @param {RollRequest} request
 */
export function ownReading({ notation, dialect, strict, faces, sides = faces?.length, count, modifier }) {
  if (notation != null) return dialect ? undefined : canonicalOf(String(notation), strict);
  return canonicalOf(plainText({ count: count ?? 1, sides, modifier: Number(modifier) }), false);
}

/**
 * What the text says on its face, whatever its dialect and its last words. It takes a server to confirm that.
 * @param {RollRequest} request
 */
export const literalReading = ({ notation }) =>
  canonicalOf(String(notation).replace(TRAILING_WORDS, ""), false);

/**
 * The text's canonical form, if this client can read it. A command such as `/gmroll` passes, since it changes
 * no dice, and the server refuses it for a roll that is not hidden.
 * @type {(text: string, strict?: boolean) => string | undefined}
 */
function canonicalOf(text, strict) {
  try {
    return parse(text, { strict, hidden: true }).canonical;
  } catch (error) {
    if (!(error instanceof NotationError)) throw error;
  }
}

/** @type {(room: string, request: RollRequest, canonical: string) => Agreement} */
export function rollAgreement(room, request, canonical) {
  return {
    room,
    notation: canonical,
    rounds: Number(request.rounds ?? 1),
    max_throws: request.max_throws ? Number(request.max_throws) : null,
    parent: null,
    throw: 1,
    held: [],
    hidden: isSet(request.hidden) || isSet(request.private),
    private: isSet(request.private),
    ref: request.ref ?? null,
    player: plain(request.player),
    label: plain(request.label) ?? takenFrom(request.notation),
    faces: request.faces?.map(plain) ?? null,
    bands: request.bands?.map(readBand) ?? null,
  };
}

/** @type {(parent: CheckedRoll, request: RerollRequest) => Agreement} */
export function rerollAgreement({ room, life, results }, request) {
  const { settings, text, hidden } = life;
  ensure(settings, "withheld", WITHHELD);
  ensure(
    life.status !== "void",
    "void",
    "the roll to reroll is void; reroll its parent, or roll its turn again",
  );
  return {
    room,
    notation: settings.notation,
    rounds: settings.rounds,
    max_throws: settings.max_throws,
    throw: settings.throw + 1,
    held: heldFaces({ notation: settings.notation, results }, (request.hold ?? []).map(Number)),
    hidden,
    private: hidden && Boolean(settings.private),
    ref: request.ref ?? null,
    label: plain(request.label) ?? takenFrom(text?.label),
    faces: text?.faces?.map(plain) ?? null,
    bands: text?.bands?.map(readBand) ?? null,
  };
}

/** @type {(checked: CheckedRoll, agreement: Agreement) => void} */
export function holdTo({ room, life }, agreement) {
  const { settings, text } = life;
  ensure(settings, "withheld", WITHHELD);
  ensure(life.twoStep, "pledge", "the server threw the dice without waiting for a seed");
  /** @type {Agreement} */
  const signed = {
    ...settings,
    room,
    private: Boolean(settings.private),
    ref: settings.ref ?? null,
    player: plain(text?.player),
    label: plain(text?.label),
    faces: text?.faces?.map(plain) ?? null,
    bands: text?.bands?.map(readBand) ?? null,
  };
  for (const [name, agreed] of Object.entries(agreement)) {
    if (agreed === undefined) continue;
    const value = signed[name];
    const holds =
      typeof agreed === "function" ? agreed(value) : JSON.stringify(value) === JSON.stringify(agreed);
    ensure(holds, "pledge", `the server signed ${name} as ${brief(value)}, not ${brief(agreed)}`);
  }
}
