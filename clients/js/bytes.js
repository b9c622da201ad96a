/** @typedef {Uint8Array<ArrayBuffer>} Bytes */

const HEX = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, "0"));
const encoder = new TextEncoder();

/** @param {Bytes} bytes */
export const toHex = (bytes) => bytes.reduce((hex, byte) => hex + HEX[byte], "");

/** @param {string} hex */
export function fromHex(hex) {
  const bytes = new Uint8Array(hex.length / 2);
  for (let at = 0; at < bytes.length; at++) bytes[at] = Number.parseInt(hex.slice(2 * at, 2 * at + 2), 16);
  return bytes;
}

/**
 * Decodes base64. Any but its one standard spelling gives null, so that no character can change unnoticed.
 * @param {string} text
 */
export function fromBase64(text) {
  if (text.length % 4 || !/^[A-Za-z0-9+/]*={0,2}$/.test(text)) return null;
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return btoa(binary) === text ? bytes : null;
}

/**
 * The parts as one run of bytes. Strings are taken as UTF-8.
 * @param {(string | Bytes)[]} parts
 */
export function join(...parts) {
  const pieces = parts.map((part) => (typeof part === "string" ? encoder.encode(part) : part));
  if (pieces.length === 1) return pieces[0];
  const whole = new Uint8Array(pieces.reduce((length, piece) => length + piece.length, 0));
  let at = 0;
  for (const piece of pieces) {
    whole.set(piece, at);
    at += piece.length;
  }
  return whole;
}

/**
 * The hash, in hex, of the parts joined.
 * @param {(string | Bytes)[]} parts
 */
export const sha256 = async (...parts) =>
  toHex(new Uint8Array(await crypto.subtle.digest("SHA-256", join(...parts))));

/** @param {number} length In bytes. */
export const randomHex = (length) => toHex(crypto.getRandomValues(new Uint8Array(length)));
