/** Keeping up with a room while the page is in view. */

/** @import { Client } from "./client.js" */

const POLL_MS = 5000;
// A read that is costly for the server is made less often.
const WAIT_PER_READ = 50;

/**
 * For a page that cannot follow events: read every few seconds while it is in view, and on coming back.
 * @param {() => Promise<unknown>} read
 */
export function poll(read) {
  let [onScreen, busy, timer] = [true, false, window.setTimeout(look, POLL_MS)];
  async function look() {
    if (busy || !onScreen || document.hidden) return;
    clearTimeout(timer);
    busy = true;
    const started = performance.now();
    await read().finally(() => {
      busy = false;
      const wait = Math.max(POLL_MS, WAIT_PER_READ * (performance.now() - started));
      timer = window.setTimeout(look, Math.min(wait, 12 * POLL_MS));
    });
  }
  addEventListener("visibilitychange", look);
  // A frame is out of view when the page around it has been scrolled past it.
  new IntersectionObserver((changes) => {
    const wasOnScreen = onScreen;
    onScreen = changes[changes.length - 1].isIntersecting;
    if (!wasOnScreen) look();
  }).observe(document.body);
}

/**
 * Follow a room's events while the tab is in front, and end only by throwing the server's refusal.
 * Browsers allow six connections to a host, so a tab in the background gives its own up. Whoever listens must
 * therefore catch up each time that the stream is live again.
 * @param {Client} client
 * @param {string} room
 * @param {(event: {type: string, data: any}) => void} onEvent
 * @param {(live: boolean) => void} onState
 */
export async function follow(client, room, onEvent, onState) {
  for (;;) {
    const stop = new AbortController();
    const turned = new Promise((resolve) => addEventListener("visibilitychange", resolve, { once: true }));
    turned.then(() => stop.abort());
    try {
      const options = { all: true, checked: false, signal: stop.signal, onState };
      if (!document.hidden) for await (const event of client.events(room, options)) onEvent(event);
    } catch (error) {
      if (!stop.signal.aborted) throw error;
    }
    await turned;
  }
}
