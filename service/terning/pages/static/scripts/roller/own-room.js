/** The visitor's private room, which is made at the first roll. */

/** @import { Host } from "./model.js" */

import { newIdempotencyKey, terning } from "../lib/client.js";
import { Failure, refusedWith } from "../lib/problems.js";
import { t } from "../lib/words.js";
import { newAttempt, record } from "./throwing.js";

/**
 * @typedef {{room: string, token: string}} Owned
 * @typedef {{get(): Owned | null, set(owned: Owned | null): void}} Keeper
 */

/**
 * A way to record rolls in the room that `keeper` remembers.
 * @param {Keeper} keeper
 * @returns {Host["record"]}
 */
export function ownRoom(keeper) {
  let idempotencyKey = newIdempotencyKey();

  async function open() {
    try {
      const { id, owner_token } = await terning.createRoom({}, { idempotencyKey });
      const owned = { room: id, token: owner_token };
      idempotencyKey = newIdempotencyKey();
      keeper.set(owned);
      return owned;
    } catch (error) {
      throw refusedWith(error, 401) ? new Failure(t("problem.needs_key")) : error;
    }
  }

  return async (attempt, save) => {
    const recordIn = (/** @type {Owned} */ { room, token }) =>
      record(attempt, { room, client: terning.withToken(token) }, save);
    const remembered = keeper.get();
    if (!remembered) return recordIn(await open());
    try {
      return await recordIn(remembered);
    } catch (error) {
      // The room has been closed or deleted, or the server has started afresh.
      if (attempt.order.parent || !refusedWith(error, 401, 404, 409, 410)) throw error;
      // The server may have seen the old seed.
      Object.assign(attempt, newAttempt(attempt.order), { pledge: undefined });
      return recordIn(await open());
    }
  };
}
