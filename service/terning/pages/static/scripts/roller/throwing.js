/** Throwing what was ordered: on this device, or recorded in a room. */

/** @import { Client, Roll } from "../lib/client.js" */
/** @import { Attempt, Order, Outcome, Thrown } from "../types.js" */

import { labelIn } from "../dice/shape.js";
import {
  canCheck,
  commitTo,
  heldFaces,
  landed,
  newIdempotencyKey,
  newSeed,
  rollDice,
} from "../lib/client.js";
import { Failure, failedCheck, refusedWith } from "../lib/problems.js";
import { t } from "../lib/words.js";

/**
 * @typedef {object} Seat Where a roll is made, and as whom.
 * @property {Client} client
 * @property {string} room
 * @property {boolean} [asPlayer]
 */

/**
 * @param {Order} order
 * @returns {Attempt}
 */
export const newAttempt = (order) => ({ order, key: newIdempotencyKey(), seed: newSeed() });

/**
 * @param {Order} order
 * @returns {Promise<Outcome>}
 */
export async function throwOnDevice(order) {
  const { setup, parent, hold, player, typed } = order;
  const label = order.label || (parent ? parent.label : labelIn(typed.notation));
  const held = parent ? heldFaces(/** @type {any} */ (parent), hold) : [];
  const thrown = await rollDice(setup.notation, { rounds: setup.rounds, held, strict: false });
  const totals = (thrown.results ?? []).map(({ total }) => total);
  const names = setup.bands && { landed: landed(setup.bands, totals).map(String) };
  const roll = { ...setup, ...thrown, ...names, player, label, held: hold, throw: (parent?.throw ?? 0) + 1 };
  return { order, roll, mark: "device" };
}

/**
 * The fields of the API's request.
 * @param {Order} order
 * @returns {any}
 */
function requestOf({ setup, typed, player, label, secrecy, parent, hold }) {
  const wording = { label: label || undefined };
  if (parent) return { ...wording, hold };
  const { rounds, max_throws, faces, bands } = setup;
  const secret = secrecy ? { [secrecy]: true } : {};
  return {
    ...wording,
    ...typed,
    ...secret,
    rounds,
    max_throws: max_throws ?? undefined,
    faces,
    bands,
    player: player || undefined,
  };
}

/**
 * Make the roll on the server: in two steps, wherever this browser can check them.
 * @param {Attempt} attempt
 * @param {Seat} seat
 * @param {() => void} save Called when the attempt has moved on.
 * @returns {Promise<Outcome>}
 */
export async function record(attempt, seat, save) {
  const { order, cancel } = attempt;
  if (cancel && !attempt.pledge && !(await isWaiting(attempt, seat))) throw new Failure(t("void.nothing"));
  // A player may not read the first step of a hidden roll.
  const blind = order.secrecy === "hidden" && seat.asPlayer;
  if (blind || !(await canCheck()))
    return { order, roll: await inOneStep(attempt, seat), mark: blind ? "hidden" : "unchecked" };

  // Once the seed has left, only the pledge from before that moment is worth anything.
  attempt.pledge ??= await takePledge(attempt, seat);
  save();
  const open = /** @type {Thrown} */ (attempt.pledge.roll);
  if (order.ticket && !cancel) return { order, roll: open, mark: "checked" };
  try {
    // `finish` then throws with the dice that were thrown away or, if the void came too late, gives the roll.
    if (cancel)
      await seat.client.void(attempt.pledge.roll).catch((error) => {
        if (!refusedWith(error, 409)) throw error;
      });
    return { order, roll: /** @type {Thrown} */ (await seat.client.finish(attempt.pledge)), mark: "checked" };
  } catch (error) {
    if (!failedCheck(error)) throw error;
    return { order, roll: open, mark: "failed" };
  }
}

/**
 * Whether the server has an open roll for this seed. Sending the request again would make one.
 * @param {Attempt} attempt
 * @param {Seat} seat
 */
async function isWaiting({ seed }, { client, room }) {
  if (!(await canCheck())) return false;
  const commit = await commitTo(seed);
  for await (const { records } of client.history(room, { status: "open" }, { checked: false }))
    if (records[0].body?.includes(commit)) return true;
  return false;
}

/**
 * @param {Attempt} attempt
 * @param {Seat} seat
 * @returns {Promise<any>}
 */
function inOneStep({ order, key }, { client, room }) {
  const options = { checked: false, idempotencyKey: key };
  const { parent } = order;
  return parent
    ? client.reroll(String(parent.id), requestOf(order), options)
    : client.roll(room, requestOf(order), options);
}

/**
 * @param {Attempt} attempt
 * @param {Seat} seat
 */
async function takePledge({ order, key, seed }, { client, room }) {
  const parent = /** @type {Roll | undefined} */ (order.parent ?? undefined);
  const request = { ...requestOf(order), client_commits: [await commitTo(seed)] };
  const options = { idempotencyKey: key, canonical: order.setup.notation };
  try {
    const open = await (parent
      ? client.openReroll(parent, request, options)
      : client.open(room, request, options));
    return await client.pledge(open, { ...request, seed, room, parent }, options);
  } catch (error) {
    throw failedCheck(error) ? new Failure(t("problem.bad_pledge")) : error;
  }
}
