/** The log's RFC 6962 tree. Hashes are in hex. */

/** @import { VerifierKey } from "./notes.js" */

import { fromBase64, fromHex, sha256, toHex } from "../bytes.js";
import { ensure } from "../errors.js";

/** @typedef {{size: number, root: string}} Checkpoint */

const [LEAF, NODE] = ["\x00", "\x01"];

/** @param {string} entry */
export const leafHash = (entry) => sha256(LEAF + entry);

/** @param {unknown} encoded */
function readHash(encoded) {
  const bytes = typeof encoded === "string" ? fromBase64(encoded) : null;
  ensure(bytes?.length === 32, "format", "a hash is not 32 bytes in base64");
  return toHex(bytes);
}

/** @type {(note: string, key: VerifierKey) => Promise<Checkpoint>} */
export async function openCheckpoint(note, key) {
  return readCheckpoint(await key.open(note), key.origin);
}

/**
 * Reads the text of a checkpoint of the log with this name.
 * @type {(text: string, log: string) => Checkpoint}
 */
export function readCheckpoint(text, log) {
  const [, origin, size, root] = /^(.+)\n(0|[1-9]\d{0,14})\n(.+)\n$/.exec(text) ?? [];
  ensure(origin === log, "format", "it is not a checkpoint of this log");
  return { size: Number(size), root: readHash(root) };
}

/**
 * Follows an audit path from the leaf at `index` up to the checkpoint's root.
 * @type {(leaf: string, index: number, path: unknown[], checkpoint: Checkpoint) => Promise<void>}
 */
export async function checkInclusion(leaf, index, path, { size, root }) {
  const astray = "its path does not lead to the checkpoint";
  ensure(index < size, "log", astray);
  let [hash, used] = [leaf, 0];
  for (let [node, last] = [index, size - 1]; last > 0; [node, last] = [half(node), half(last)]) {
    const isRightChild = node % 2 === 1;
    // The last node of a level may have no sibling, and then moves up as it is.
    if (!isRightChild && node === last) continue;
    ensure(used < path.length, "log", astray);
    const sibling = readHash(path[used++]);
    hash = await sha256(NODE, fromHex(isRightChild ? sibling + hash : hash + sibling));
  }
  ensure(used === path.length && hash === root, "log", astray);
}

/** @param {number} number */
const half = (number) => Math.floor(number / 2);
