/** From seeds, or from the device's randomness, to fair faces. */

import { fromHex, join, randomHex, sha256 } from "../bytes.js";

const WORDS = 2 ** 32;
const AES_BLOCK = 16;
const FIRST_READ = 64;
// The most that `getRandomValues` gives at once.
const LARGEST_READ = 65_536;
const HMAC = { name: "HMAC", hash: "SHA-256" };
const NO_WORDS = new DataView(new ArrayBuffer(0));

export const newSeed = () => randomHex(32);

/** @param {string} seed */
function seedBytes(seed) {
  if (!/^[0-9a-f]{64}$/i.test(seed)) throw new TypeError("a seed is 64 hex digits");
  return fromHex(seed);
}

/** @param {string} seed */
export const commitTo = async (seed) => sha256("terning/v1 client", seedBytes(seed));

/** @param {string} seed */
export const serverCommitTo = (seed) => sha256("terning/v1 server", seedBytes(seed));

export class FaceStream {
  /** @type {number[]} Every face so far, in the order drawn. */
  drawn = [];
  #read;
  #words = NO_WORDS;
  #at = 0;

  /** @param {(length: number) => Promise<ArrayBuffer>} read Gives the next bytes, in whole AES blocks. */
  constructor(read) {
    this.#read = read;
  }

  static ofDevice() {
    return new FaceStream(async (length) => crypto.getRandomValues(new Uint8Array(length)).buffer);
  }

  /**
   * The AES-CTR keystream under the HMAC of the players' seeds, keyed with the server's.
   * @param {string} serverSeed
   * @param {readonly string[]} clientSeeds
   */
  static async ofSeeds(serverSeed, clientSeeds) {
    const { subtle } = crypto;
    const signer = await subtle.importKey("raw", seedBytes(serverSeed), HMAC, false, ["sign"]);
    const secret = await subtle.sign("HMAC", signer, join("terning/v1 key", ...clientSeeds.map(seedBytes)));
    const key = await subtle.importKey("raw", secret, "AES-CTR", false, ["encrypt"]);
    let blocks = 0;
    return new FaceStream((length) => {
      const counter = new Uint8Array(AES_BLOCK);
      new DataView(counter.buffer).setUint32(AES_BLOCK - 4, blocks);
      blocks += length / AES_BLOCK;
      return subtle.encrypt({ name: "AES-CTR", counter, length: 128 }, key, new Uint8Array(length));
    });
  }

  /**
   * The next faces. The few highest words would favour the low faces, so they are discarded.
   * @param {number} count
   * @param {number} sides
   */
  async draw(count, sides) {
    const start = this.drawn.length;
    const firstUnfair = WORDS - (WORDS % sides);
    while (this.drawn.length < start + count) {
      if (this.#at === this.#words.byteLength) {
        const length = Math.min(Math.max(4 * this.#at, FIRST_READ), LARGEST_READ);
        this.#words = new DataView(await this.#read(length));
        this.#at = 0;
      }
      const word = this.#words.getUint32(this.#at);
      this.#at += 4;
      if (word < firstUnfair) this.drawn.push((word % sides) + 1);
    }
    return this.drawn.slice(start);
  }
}
