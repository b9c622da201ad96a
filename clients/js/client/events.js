/** A room's event stream. `EventSource` can send no token and gives up on a 503, so this uses `fetch`. */

/** @import { EventOptions, Roll, RoomEvent } from "../types/terning.js" */
/** @import { Http } from "./http.js" */

import { ApiError, CheckError, ensure } from "../errors.js";
import { bodyOf, MAX_LINE, noAnswer, path, pause, Watchdog, waitAfter } from "./http.js";

// The server sends a comment every 15 seconds, so a longer silence is a dead connection.
const SILENCE_MS = 40_000;

/**
 * Yields the room's events, and resumes after the last one until the signal aborts, the room is deleted or the
 * server refuses. An event counts as seen only once it is checked, so an outage during its check loses nothing.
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

/**
 * Each message's fields. A page in the stream's place, such as a proxy's, is an outage.
 * @type {(response: Response, watchdog: Watchdog) => AsyncGenerator<Record<string, string | undefined>>}
 */
async function* messagesIn(response, watchdog) {
  if (!/^text\/event-stream\s*(;|$)/i.test(response.headers.get("Content-Type") ?? "")) {
    response.body?.cancel().catch(() => {});
    noAnswer("the response is not an event stream");
  }
  const decoder = new TextDecoder();
  let [begun, endedInCr] = ["", false];
  /** @type {Record<string, string | undefined>} */
  let message = {};
  for await (const chunk of bodyOf(response)) {
    watchdog.feed();
    const text = decoder.decode(chunk, { stream: true });
    // Only the new text is searched, so that a long line takes linear time. A CRLF may be split in two.
    const lines = (endedInCr ? text.replace(/^\n/, "") : text).split(/\r\n|\r|\n/);
    if (text) endedInCr = text.endsWith("\r");
    lines[0] = begun + lines[0];
    begun = lines.pop() ?? "";
    for (const line of lines) {
      const [, name, value] = /^(id|event|data): ?(.*)$/s.exec(line) ?? [];
      if (name) message[name] = name === "data" && message.data ? `${message.data}\n${value}` : value;
      if (line) continue;
      yield message;
      message = {};
    }
    const length = begun.length + (message.data?.length ?? 0);
    ensure(length <= MAX_LINE, "format", "an event is larger than any that a Terning server sends");
  }
}
