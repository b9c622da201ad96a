/** Trying again: reads by themselves, and writes without being done twice. */

import { newIdempotencyKey, pause } from "./client.js";
import { fill } from "./dom.js";
import { isPassing, report } from "./problems.js";
import { Stored } from "./storage.js";

const FIRST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 15_000;

/** The idempotency keys of the writes that have had no answer, by what each was to do. */
const unanswered = new Stored("unanswered", /** @type {Record<string, string | undefined>} */ ({}));

/** @param {string} wish */
export const isUnanswered = (wish) => unanswered.get()[wish] !== undefined;

/**
 * Make a write. Until it is answered, the same wish is sent with the same key, even after a reload.
 * @template T
 * @param {string} wish
 * @param {(options: {idempotencyKey: string}) => Promise<T>} write
 */
export async function once(wish, write) {
  const note = (/** @type {string | undefined} */ key) =>
    unanswered.set({ ...unanswered.get(), [wish]: key });
  const idempotencyKey = unanswered.get()[wish] ?? newIdempotencyKey();
  note(idempotencyKey);
  try {
    const answer = await write({ idempotencyKey });
    note(undefined);
    return answer;
  } catch (error) {
    if (!isPassing(error)) note(undefined);
    throw error;
  }
}

/**
 * Do something once, and if it fails say why in `notice`.
 * @param {Element} notice
 * @param {() => Promise<unknown>} action
 */
export async function tryOnce(notice, action) {
  fill(notice);
  await action().catch((error) => fill(notice, report(error)));
}

/** @type {WeakMap<Element, unknown>} */
const newestRead = new WeakMap();

/**
 * Read until it works, and meanwhile say why not in `notice`. A later read for that notice takes over.
 * @template T
 * @param {Element} notice
 * @param {() => Promise<T>} read
 * @param {(value: T) => void} use
 */
export async function keepTrying(notice, read, use) {
  const mine = {};
  newestRead.set(notice, mine);
  const current = () => newestRead.get(notice) === mine;
  for (let wait = FIRST_WAIT_MS; current(); wait = Math.min(2 * wait, LONGEST_WAIT_MS)) {
    try {
      const value = await read();
      if (!current()) return;
      fill(notice);
      return use(value);
    } catch (error) {
      if (current()) fill(notice, report(error));
      if (!isPassing(error)) return;
    }
    await pause(wait);
  }
}
