/** A room's event stream. `EventSource` can send no token and gives up on a 503, so this uses `fetch`. */

/** @import { EventOptions, Roll, RoomEvent } from "../types/terning.js" */
/** @import { Http } from "./http.js" */

import { ApiError, CheckError, ensure } from "../errors.js";
import { bodyOf, path, pause, Watchdog, waitAfter } from "./http.js";

// The server sends a comment every 15 seconds, so a longer silence is a dead connection.
const SILENCE_MS = 40_000;

/**
 * Resumes after the last event until the signal aborts, the room is deleted or the server refuses.
 * An event counts as seen only once it is checked, so an outage during its check loses nothing.
 * @param {Http} http
 * @param {string} room
 * @param {(roll: Roll) => Promise<unknown>} check
 * @param {EventOptions} options
 * @returns {AsyncGenerator<RoomEvent>}
 */
export async function* follow(http, room, check, { after, all, signal, onState }) {
  const route = path`/v1/rooms/${room}/events`;
  for (let [lastId, failures] = [after, 0]; !signal?.aborted; failures++) {
    const watchdog = new Watchdog(SILENCE_MS, signal);
    let live = false;
    let refusal;
    try {
      const query = { last_event_id: lastId, all: all || undefined };
      const response = await http.once("GET", route, { query, signal: watchdog.signal });
      for await (const { id, event = "roll", data } of messagesIn(response, watchdog)) {
        if (!live) onState?.(true);
        ensure(!id || /^-?\d+$/.test(id), "format", "an event has no id to resume from");
        const news = data && parse(data);
        if (data && event === "roll") await check(news);
        [live, failures, lastId] = [true, 0, id ? Number(id) : lastId];
        if (data) yield/** @type {RoomEvent} */ ({ id: lastId, type: event, data: news });
        if (event === "deleted") return;
      }
    } catch (error) {
      if (!(error instanceof ApiError && error.passing)) throw error;
      refusal = error;
    } finally {
      watchdog.stop();
    }
    onState?.(false);
    // An abort only cuts the pause short. The loop then ends.
    await pause(waitAfter(failures, refusal), signal).catch(() => {});
  }
}

/** @param {string} data */
function parse(data) {
  try {
    return JSON.parse(data);
  } catch {
    throw new CheckError("format", "an event's data is not JSON");
  }
}

/** @type {(response: Response, watchdog: Watchdog) => AsyncGenerator<Record<string, string | undefined>>} */
async function* messagesIn(response, watchdog) {
  const decoder = new TextDecoder();
  let rest = "";
  for await (const chunk of bodyOf(response)) {
    watchdog.feed();
    const text = decoder.decode(chunk, { stream: true });
    const blocks = (rest + text).split("\n\n");
    rest = blocks.pop() ?? "";
    for (const block of blocks) {
      yield Object.fromEntries(block.split("\n").map((line) => /^(\w+): ?(.*)$/s.exec(line)?.slice(1) ?? []));
    }
  }
}
