/** Telling evidence that fails its check from a file that never was evidence. */

import { ensure } from "../errors.js";

export const HEAD_CHARACTERS = 1 << 16;
const TOKEN = /"((?:[^"\\\n]|\\.)*)(?:"(\s*:)?)?|([{[])|([}\]])/g;
// Of a record, an export's last line and a roll. Other JSON may have one or two of a set, but not three.
const TELLING_FIELDS = [
  ["receipt", "body", "text"],
  ["room", "seal", "checkpoint", "path"],
  ["room", "seq", "erased", "omitted", "records"],
];
const INSTEAD =
  "Give a roll's proof (/v1/rolls/ID/proof) or a room's export (/v1/rooms/ID/export), as the server sent it";

/**
 * Throws the code `unreadable` unless a file that begins so is evidence, however damaged.
 * @param {string} head
 */
export function ensureEvidence(head) {
  const text = head.trim();
  /** @type {(condition: unknown, otherwise: string) => void} */
  const expect = (condition, otherwise) => ensure(condition, "unreadable", `${otherwise}. ${INSTEAD}`);
  expect(text, "the file is empty");
  expect(
    text.startsWith("{"),
    "it is not evidence, which is JSON that begins with { and has nothing around it",
  );
  const names = outerNames(text);
  const telling = TELLING_FIELDS.some((fields) => fields.filter((name) => names.has(name)).length >= 3);
  expect(telling, "it is not a roll, a proof or a room's export");
}

/**
 * The outermost objects' field names. The text is not parsed, because it may be damaged or cut off.
 * @param {string} text
 */
function outerNames(text) {
  const names = new Set();
  let depth = 0;
  for (const [, name, colon, opening = "", closing = ""] of text.matchAll(TOKEN)) {
    depth += opening.length - closing.length;
    if (colon && depth === 1) names.add(name);
  }
  return names;
}
