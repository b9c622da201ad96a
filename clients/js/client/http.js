/** Requests that are safe to repeat, and are repeated while the server is away. */

/** @import { ClientOptions, Problem } from "../types/terning.js" */

import { randomHex } from "../bytes.js";
import { ApiError, CheckError, ensure } from "../errors.js";
import { chunksOf, JsonScale } from "../verify/json.js";

/**
 * @typedef {object} Call
 * @property {object} [body]
 * @property {object} [query]
 * @property {string} [idempotencyKey]
 * @property {AbortSignal} [signal]
 * @property {boolean} [waitForQuota] Outwait the rate limit's minute, unless the client has no patience at all.
 */

const ANSWER_WITHIN_MS = 30_000;
const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 15_000;
const QUOTA_WAIT_MS = 150_000;
const TOO_MANY_REQUESTS = 429;
const NEWLINE = 10;

// Sizes are counted after decompression. The largest roll has two million changed dice, and about 80 MB.
const MAX_JSON = 128 << 20;
const MAX_PROBLEM = 1 << 20;
// An event or a line of an export. A listed roll has at most 1,000 dice, but shows up to two million throws.
export const MAX_LINE = 32 << 20;

/** A random key, which a stranger cannot guess even for a request that has no token. */
export const newIdempotencyKey = () => randomHex(16);

/**
 * A path whose values are escaped, so that no id can name another route.
 * @type {(parts: TemplateStringsArray, ...ids: string[]) => string}
 */
export const path = (parts, ...ids) => String.raw(parts, ...ids.map(segment));

/** @param {string} id */
function segment(id) {
  if (typeof id !== "string" || /^\.*$/.test(id)) throw new TypeError(`expected an id, not "${id}"`);
  return encodeURIComponent(id);
}

/**
 * The whole address, which in a browser may be given relative to the page. It is empty if there is none.
 * @param {string | URL} address
 */
function resolve(address) {
  try {
    return new URL(address, globalThis.location?.href).href;
  } catch {
    return "";
  }
}

export class Http {
  // Private, so that logging a client does not print it.
  #token;

  /**
   * @param {string | URL} server
   * @param {ClientOptions} options
   */
  constructor(server, { token, language, patience = 30, fetch: send = (url, init) => fetch(url, init) }) {
    this.server = resolve(server || "/").replace(/\/+$/, "");
    if (!/^https?:/.test(this.server))
      throw new TypeError("a server's address starts with https:// or http://");
    this.#token = token;
    this.language = language;
    this.patience = patience;
    this.send = send;
  }

  /**
   * The answer's JSON. Every try of a POST has the same idempotency key, so it acts once.
   * @type {(method: string, route: string, call?: Call) => Promise<any>}
   */
  json(method, route, call = {}) {
    const idempotencyKey = method === "POST" ? (call.idempotencyKey ?? newIdempotencyKey()) : undefined;
    return this.#retry(call, async (signal) => {
      const response = await this.once(method, route, { ...call, idempotencyKey, signal });
      return response.status === 204 ? undefined : jsonOf(response, MAX_JSON);
    });
  }

  /**
   * An answer whose body, of any number of lines, is still to be read. The caller's signal can still end that.
   * @type {(route: string, call: Call) => Promise<Response>}
   */
  async stream(route, call) {
    const response = await this.#retry(call, (signal) => this.once("GET", route, { ...call, signal }));
    return new Response(response.body?.pipeThrough(refusingLongLines(), { signal: call.signal }), response);
  }

  /** @type {(method: string, route: string, call: Call) => Promise<Response>} */
  async once(method, route, { body, query = {}, idempotencyKey, signal }) {
    const url = new URL(this.server + route);
    for (const [name, value] of Object.entries(query)) {
      for (const each of [value ?? []].flat()) {
        url.searchParams.append(name, each instanceof Date ? each.toISOString() : String(each));
      }
    }
    const headers = new Headers();
    if (this.#token) headers.set("Authorization", `Bearer ${this.#token.trim()}`);
    if (this.language) headers.set("Accept-Language", this.language);
    if (idempotencyKey) headers.set("Idempotency-Key", idempotencyKey);
    if (body) headers.set("Content-Type", "application/json");
    const { send } = this;
    // A redirect would turn a POST into a GET, or take a seed to another host.
    const sent = send(url.href, { method, headers, body: JSON.stringify(body), signal, redirect: "manual" });
    const response = await sent.catch(noAnswer);
    if (response.ok) return response;
    const retryAfter = Number(response.headers.get("Retry-After")) || undefined;
    throw new ApiError(await problemOf(response), { retryAfter });
  }

  /**
   * @template T
   * @param {Call} call
   * @param {(signal: AbortSignal) => Promise<T>} attempt
   */
  async #retry({ signal, waitForQuota }, attempt) {
    /** @type {number | undefined} Counted from the first failure, so that a request that hung is tried again. */
    let deadline;
    for (let failures = 0; ; failures++) {
      const watchdog = new Watchdog(ANSWER_WITHIN_MS, signal);
      try {
        return await attempt(watchdog.signal);
      } catch (error) {
        signal?.throwIfAborted();
        if (!(error instanceof ApiError && error.passing)) throw error;
        const wait = waitAfter(failures, error);
        deadline ??= performance.now() + 1000 * this.patience;
        const extra = waitForQuota && this.patience && error.status === TOO_MANY_REQUESTS ? QUOTA_WAIT_MS : 0;
        if (performance.now() + wait > deadline + extra) throw error;
        await pause(wait, signal);
      } finally {
        watchdog.stop();
      }
    }
  }
}

/** A signal that aborts with the caller's, or when it has not been fed for a while. */
export class Watchdog {
  #controller = new AbortController();
  #abort = () => this.#controller.abort();
  signal = this.#controller.signal;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /**
   * @param {number} milliseconds
   * @param {AbortSignal} [outer]
   */
  constructor(milliseconds, outer) {
    outer?.throwIfAborted();
    outer?.addEventListener("abort", this.#abort);
    this.outer = outer;
    this.milliseconds = milliseconds;
    this.feed();
  }

  feed() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(this.#abort, this.milliseconds);
  }

  stop() {
    clearTimeout(this.#timer);
    this.outer?.removeEventListener("abort", this.#abort);
  }
}

/**
 * An answer's body as it arrives. A connection that breaks is an outage like any other.
 * @param {Response} response
 * @param {AbortSignal} [signal]
 */
export async function* bodyOf(response, signal) {
  try {
    yield* /** @type {AsyncGenerator<Uint8Array>} */ (chunksOf(response.body ?? new Uint8Array()));
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof CheckError) throw error;
    noAnswer(error);
  }
}

/** @type {(response: Response, maxLength: number) => Promise<any>} */
async function jsonOf(response, maxLength) {
  const [decoder, scale] = [new TextDecoder(), new JsonScale(maxLength)];
  let text = "";
  for await (const chunk of bodyOf(response)) text += scale.add(decoder.decode(chunk, { stream: true }));
  try {
    return JSON.parse(text);
  } catch (error) {
    noAnswer(error);
  }
}

/** @returns {TransformStream<Uint8Array, Uint8Array>} */
function refusingLongLines() {
  let length = 0;
  return new TransformStream({
    transform(chunk, controller) {
      const end = chunk.lastIndexOf(NEWLINE);
      length = chunk.length + (end < 0 ? length : -end);
      ensure(length <= MAX_LINE, "format", "a line is larger than any that a Terning server sends");
      controller.enqueue(chunk);
    },
  });
}

/** @type {(cause: unknown) => never} */
export function noAnswer(cause) {
  const detail = "the server gave no whole answer";
  throw new ApiError({ type: "about:blank", title: "No answer", status: 0, detail }, { cause });
}

/** @type {(response: Response) => Promise<Problem>} */
async function problemOf(response) {
  // Browsers tell nothing of a redirect, not even its status.
  const status = response.type === "opaqueredirect" ? 302 : response.status;
  const detail =
    status < 400 ? "the server redirects; use its final address" : `the server answered ${status}`;
  const given = await jsonOf(response, MAX_PROBLEM).catch(() => null);
  return { type: "about:blank", title: response.statusText, detail, ...(given?.type && given), status };
}

/**
 * Milliseconds until the next try. The jitter keeps a whole class from coming back in the same instant.
 * @type {(failures: number, error?: ApiError) => number}
 */
export function waitAfter(failures, error) {
  const backoff = Math.min(FIRST_WAIT_MS * 2 ** failures, LONGEST_WAIT_MS) * (0.5 + Math.random() / 2);
  return Math.max(backoff, 1000 * (error?.retryAfter ?? 0));
}

/** @type {(milliseconds: number, signal?: AbortSignal) => Promise<void>} */
export async function pause(milliseconds, signal) {
  const watchdog = new Watchdog(milliseconds, signal);
  await new Promise((resolve) => watchdog.signal.addEventListener("abort", resolve));
  watchdog.stop();
  signal?.throwIfAborted();
}
