/** The JavaScript client, through which the pages call the API, read notation, roll and check. */

/** @import * as Syntax from "../../../client/dice/syntax.js" */
/** @import * as Types from "../../../client/types/terning.js" */

import { ApiError, storageMemory, Terning } from "../../../client/terning.js";
import { page } from "./page.js";
import { Stored } from "./storage.js";

// A server's pages and its client are of one version, so the pages may use the client's inner modules too.
export { readBand } from "../../../client/bands.js";
export { newIdempotencyKey, pause } from "../../../client/client/http.js";
export { boundsOf } from "../../../client/dice/bounds.js";
export { fitsFaces, parseCanonical } from "../../../client/dice/notation.js";
export { plainText, sidesOf, spell } from "../../../client/dice/spelling.js";
export { sumOf } from "../../../client/dice/total.js";
export { valuesOf } from "../../../client/dice/triggers.js";
export { parse } from "../../../client/dice/typed.js";
export * from "../../../client/terning.js";

/**
 * @typedef {Syntax.DiceTerm} DiceTerm
 * @typedef {Syntax.Expression} Expression
 * @typedef {Syntax.Notation} Notation
 * @typedef {Types.DieStats} DieStats
 * @typedef {Types.Player} Player
 * @typedef {Types.Pledge} Pledge
 * @typedef {Types.Report} Report
 * @typedef {Types.Result} Result
 * @typedef {Types.Roll} Roll
 * @typedef {Types.Room} Room
 * @typedef {Types.Terning} Client
 */

// A visitor would rather be told of an outage than be kept waiting.
const PATIENCE_SECONDS = 2;

/** @type {Map<string, Stored<string | null>>} */
const remembered = new Map();

/**
 * One item of the client's memory. If the storage is blocked or full, play goes on with what the page remembers.
 * @param {string} name
 */
function slot(name) {
  const stored = remembered.get(name) ?? new Stored(name, /** @type {string | null} */ (null));
  remembered.set(name, stored);
  return stored;
}

/** A client with no token. It keeps the key, and each room's newest receipt and commits, in this browser. */
export const terning = new Terning(`${page.root}/`, {
  patience: PATIENCE_SECONDS,
  memory: storageMemory({
    getItem: (name) => slot(name).get(),
    setItem: (name, value) => slot(name).set(value),
    removeItem: (name) => slot(name).set(null),
  }),
});

/**
 * Makes a request that the client has no method for: for a file to save, or a ticket that cannot be checked here.
 * @param {string} path
 * @param {RequestInit} request
 */
export async function fetchUnchecked(path, request) {
  const answer = await fetch(page.root + path, request).catch(() => Response.error());
  if (answer.ok) return answer;
  throw new ApiError({ type: "about:blank", title: "", detail: answer.statusText, status: answer.status });
}
