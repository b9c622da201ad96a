/** Reading JSON from a stranger: one value, or a stream of them however they are spread over lines. */

/** @import { Evidence } from "../types/terning.js" */

import { CheckError, ensure } from "../errors.js";

const STRINGS = /"[^"\\]*(?:\\.[^"\\]*)*"/g;
// Up to a string's closing quote, or to the end of the text, short of a backslash that stands last in it.
const INSIDE_STRING = /[^"\\]*(?:\\.[^"\\]*)*/sy;
const CHUNK = 1 << 16;
// In characters. The longest honest value is a million rerolled dice, indented.
const MAX_VALUE = 200_000_000;
// Commas and opening brackets, since each takes far more memory when parsed. The largest roll has 12 million.
const MAX_MARKS = 16_000_000;
const MAX_BLANK = 16 << 20;
const MAX_DEPTH = 32;
const NOT_UTF8 =
  "the file is not UTF-8 text. Give a roll's proof or a room's export: unpack it if it is packed, " +
  "and download it again if it was saved in another encoding";
const [QUOTE, BACKSLASH, OPEN_BRACE, CLOSE_BRACE, OPEN_BRACKET, COMMA] = [...'"\\{}[,'].map((character) =>
  character.charCodeAt(0),
);

/**
 * Parses JSON, and refuses a repeated field, since a person might read one value while the other is checked.
 * @param {string} text
 * @returns {any}
 */
export function parseJson(text, { floats = true } = {}) {
  let value;
  try {
    value = JSON.parse(text);
  } catch {
    throw new CheckError("format", "it is not valid JSON");
  }
  const outsideStrings = text.replace(STRINGS, "");
  ensure(outsideStrings.split(":").length - 1 === countFields(value, 0), "format", "a field appears twice");
  ensure(floats || !/\d[.eE]/.test(outsideStrings), "format", "it has a number that is not whole");
  return value;
}

/** Weighs one JSON value as it arrives, and refuses one that would take too much memory to parse. */
export class JsonScale {
  #length = 0;
  #marks = 0;

  /** @param {number} maxLength */
  constructor(maxLength) {
    this.maxLength = maxLength;
  }

  /** @param {string} text */
  add(text) {
    this.#length += text.length;
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === COMMA || code === OPEN_BRACKET || code === OPEN_BRACE) this.#marks++;
    }
    const fits = this.#length <= this.maxLength && this.#marks <= MAX_MARKS;
    ensure(fits, "format", "one JSON value is larger than any that a Terning server sends");
    return text;
  }
}

/** @type {(value: unknown, depth: number) => number} */
function countFields(value, depth) {
  if (!value || typeof value !== "object") return 0;
  ensure(depth < MAX_DEPTH, "format", "its JSON is nested too deeply");
  const members = Array.isArray(value) ? value : Object.values(value);
  let count = Array.isArray(value) ? 0 : members.length;
  for (const member of members) count += countFields(member, depth + 1);
  return count;
}

/**
 * Each JSON object in the evidence.
 * @param {Evidence} evidence
 * @param {(length: number, text: string) => void} onRead
 */
export async function* objectsIn(evidence, onRead) {
  const splitter = new ObjectSplitter();
  const decoder = new TextDecoder("utf-8", { fatal: true });
  /** @param {Uint8Array} [bytes] */
  const decode = (bytes) => {
    try {
      return decoder.decode(bytes, { stream: Boolean(bytes) });
    } catch {
      throw new CheckError("unreadable", NOT_UTF8);
    }
  };
  for await (const chunk of chunksOf(evidence)) {
    for (let at = 0; at < chunk.length; at += CHUNK) {
      const piece = chunk.slice(at, at + CHUNK);
      const text = typeof piece === "string" ? piece : decode(piece);
      onRead(piece.length, text);
      for (const object of splitter.add(text)) yield parseJson(object);
    }
  }
  decode();
  ensure(splitter.depth === 0, "cut_off", "the file is cut off in the middle of its JSON");
}

/** @type {(evidence: any) => AsyncGenerator<string | Uint8Array>} */
export async function* chunksOf(evidence) {
  if (typeof evidence === "string" || evidence instanceof Uint8Array) yield evidence;
  else if (evidence instanceof ArrayBuffer) yield new Uint8Array(evidence);
  else if (evidence instanceof Blob) yield* chunksOf(evidence.stream());
  else if (evidence instanceof Response) yield* chunksOf(evidence.body ?? "");
  else if (evidence instanceof ReadableStream) {
    // Safari cannot iterate over a stream.
    const reader = evidence.getReader();
    try {
      for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
    } finally {
      reader.cancel().catch(() => {});
    }
  } else if (evidence?.[Symbol.asyncIterator]) yield* evidence;
  else yield JSON.stringify(evidence) ?? "";
}

/** @type {(text: string, from: number) => number} */
function endOfString(text, from) {
  INSIDE_STRING.lastIndex = from;
  INSIDE_STRING.test(text);
  return INSIDE_STRING.lastIndex;
}

/** Finds where each object ends by counting braces outside strings, and leaves the rest to the parser. */
class ObjectSplitter {
  depth = 0;
  inString = false;
  escaped = false;
  begun = "";
  blank = 0;
  scale = new JsonScale(MAX_VALUE);

  /** @param {string} text */
  *add(text) {
    let start = 0;
    for (let at = 0; at < text.length; at++) {
      if (this.inString && !this.escaped) at = endOfString(text, at);
      if (at === text.length) break;
      const code = text.charCodeAt(at);
      if (this.inString) {
        this.inString = this.escaped || code !== QUOTE;
        this.escaped = !this.escaped && code === BACKSLASH;
      } else if (code === OPEN_BRACE) this.depth++;
      else if (this.depth === 0) {
        const isSpace = /[ \t\r\n\ufeff]/.test(text[at]);
        ensure(isSpace, "format", "it has text outside its JSON objects");
        ensure(++this.blank <= MAX_BLANK, "format", "it holds more blank space than any evidence does");
        start = at + 1;
      } else if (code === QUOTE) this.inString = true;
      else if (code === CLOSE_BRACE && --this.depth === 0) {
        yield this.begun + text.slice(start, at + 1);
        [this.begun, this.blank, this.scale, start] = ["", 0, new JsonScale(MAX_VALUE), at + 1];
      }
    }
    this.begun += this.scale.add(text.slice(start));
  }
}
