/** The visitor's private room, which is made at the first roll. */

/** @import { Host } from "./model.js" */

import { newIdempotencyKey, terning } from "../lib/client.js";
import { Failure, refusedWith } from "../lib/problems.js";
import { t } from "../lib/words.js";
import { releasePrivateRoom } from "../room/keyring.js";
import { newAttempt, record } from "./throwing.js";

/**
 * @typedef {{room: string, token: string, membersOnly?: boolean}} Owned
 * @typedef {{get(): Owned | null, set(owned: Owned | null): void}} Keeper
 */

/**
 * Make the remembered room members-only, if it is not. One that has had a player cannot be, and is left.
 * @param {Keeper} keeper
 */
export async function secureOwnRoom(keeper) {
  const owned = keeper.get();
  if (!owned || owned.membersOnly) return;
  try {
    await terning.withToken(owned.token).updateRoom(owned.room, { members_only: true });
    if (keeper.get()?.token === owned.token) keeper.set({ ...owned, membersOnly: true });
  } catch (error) {
    if (!refusedWith(error, 401, 403, 404, 409, 410)) throw error;
    if (refusedWith(error, 409)) releasePrivateRoom(owned.room);
    if (keeper.get()?.token === owned.token) keeper.set(null);
  }
}

/**
 * A way to record rolls in the room that `keeper` remembers.
 * @param {Keeper} keeper
 * @returns {Host["record"]}
 */
export function ownRoom(keeper) {
  let idempotencyKey = newIdempotencyKey();

  async function open() {
    try {
      const { id, owner_token } = await terning.createRoom({ members_only: true }, { idempotencyKey });
      const owned = { room: id, token: owner_token, membersOnly: true };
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
    await secureOwnRoom(keeper);
    const remembered = keeper.get();
    if (!remembered) return recordIn(await open());
    try {
      return await recordIn(remembered);
    } catch (error) {
      // The room has been closed or deleted, or the server has started afresh.
      if (attempt.order.parent || attempt.cancel || !refusedWith(error, 401, 404, 409, 410)) throw error;
      // The server may have seen the old seed.
      Object.assign(attempt, newAttempt(attempt.order), { pledge: undefined });
      return recordIn(await open());
    }
  };
}
