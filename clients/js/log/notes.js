/** Signed notes (c2sp.org/signed-note), and the key that verifies them. */

/** @import { Bytes } from "../bytes.js" */

import { fromBase64, join, sha256, toHex } from "../bytes.js";
import { CheckError, ensure } from "../errors.js";

const ED25519 = 1;
const SIGNATURE_LINE = /^— ([^\s+]+) (\S+)$/;
const PRIME = 2n ** 255n - 19n;
const ORDER_8_Y = 0x05fc536d880238b13933c6d305acdfd5f098eff289f4c345b027b2c28f95e826n;
const SMALL_ORDER_YS = [0n, 1n, PRIME - 1n, ORDER_8_Y, PRIME - ORDER_8_Y];

/**
 * Whether a point has small order or is not canonical. Implementations of WebCrypto differ on those.
 * @param {Bytes} point Its first 32 bytes, little-endian.
 */
function isWeak(point) {
  const view = new DataView(point.buffer, point.byteOffset, 32);
  const whole = [24, 16, 8, 0].reduce((high, at) => (high << 64n) | view.getBigUint64(at, true), 0n);
  const y = BigInt.asUintN(255, whole);
  return y >= PRIME || SMALL_ORDER_YS.includes(y);
}

/** False where WebCrypto or its Ed25519 is missing: on plain http, and in older browsers. */
export async function canCheck() {
  const basePoint = new Uint8Array(32).fill(0x66).fill(0x58, 0, 1);
  try {
    return Boolean(await crypto.subtle.importKey("raw", basePoint, "Ed25519", false, ["verify"]));
  } catch {
    return false;
  }
}

export class VerifierKey {
  /**
   * @param {string} text
   * @param {string} origin
   * @param {string} id
   * @param {CryptoKey} publicKey
   */
  constructor(text, origin, id, publicKey) {
    this.text = text;
    this.origin = origin;
    this.id = id;
    this.publicKey = publicKey;
  }

  /**
   * Takes a key as it is pasted or saved: with white space or quotes around it.
   * @param {string} given
   */
  static async read(given) {
    ensure(await canCheck(), "unsupported", "checking takes HTTPS or localhost, and WebCrypto with Ed25519");
    const text = String(given)
      .trim()
      .replace(/^(["'])(.*)\1$/, "$2");
    const [, origin, id, encoded = ""] = /^([^\s+]+)\+([0-9a-f]{8})\+(\S+)$/.exec(text) ?? [];
    const bytes = fromBase64(encoded);
    const isKey = bytes?.length === 33 && bytes[0] === ED25519;
    ensure(isKey, "bad_key", "a public key is needed, as in `keys` of the server's /v1/log");
    const hash = await sha256(origin, "\n", bytes);
    ensure(hash.startsWith(id), "bad_key", "the public key does not fit its own id; copy it again");
    ensure(!isWeak(bytes.slice(1)), "bad_key", "the key is a weak one, whose signatures would prove nothing");
    const publicKey = await crypto.subtle.importKey("raw", bytes.slice(1), "Ed25519", false, ["verify"]);
    return new VerifierKey(text, origin, id, publicKey);
  }

  /**
   * The text of a note that this key signed. Lines with another name or key id are ignored.
   * @param {string} note
   */
  async open(note) {
    const text = textOf(note);
    const lines = note.slice(text.length + 1).split("\n");
    ensure(text && lines.pop() === "" && lines.length, "format", "it is not a signed note");
    const ours = lines.map(readSignature).find(({ name, id }) => name === this.origin && id === this.id);
    if (!ours) throw new CheckError("other_key", `it is not signed by the key ${this.origin}+${this.id}`);
    const valid = await crypto.subtle.verify("Ed25519", this.publicKey, ours.signature, join(text));
    ensure(valid && !isWeak(ours.signature), "signature", "its signature is not valid");
    return text;
  }
}

/** @param {string} line */
function readSignature(line) {
  const [, name, encoded = ""] = SIGNATURE_LINE.exec(line) ?? [];
  const bytes = fromBase64(encoded);
  ensure(bytes && bytes.length > 4, "format", "a signature line is malformed");
  return { name, id: toHex(bytes.subarray(0, 4)), signature: bytes.subarray(4) };
}

/**
 * A note's text, unchecked.
 * @param {string} note
 */
export const textOf = (note) => note.slice(0, note.lastIndexOf("\n\n") + 1);
