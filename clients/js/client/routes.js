/** The client's methods that throw no dice. `types/terning.d.ts` documents each. */

/** @import { CallOptions, ClientOptions, DiceRequest, ReadOptions, Terning as Public, WriteOptions } from "../types/terning.js" */

import { readBand, spellBand } from "../bands.js";
import { ApiError, ensure } from "../errors.js";
import { follow } from "./events.js";
import { Http, newIdempotencyKey, noAnswer, path } from "./http.js";
import { carrying, ensureDiceShown, idOf, resumable } from "./throws.js";
import { Witness } from "./witness.js";

const GONE = 410;
const FILTERS = /** @type {const} */ (["player", "ref", "status", "since", "until"]);

/** @param {DiceRequest} request */
const asQuery = (request) => ({ ...request, bands: request.bands?.map(readBand).map(spellBand) });

/** Names with an underscore are for the subclass alone. */
export class Routes {
  /**
   * @param {string | URL} server
   * @param {ClientOptions} [options]
   */
  constructor(server, options = {}) {
    const { key, memory = new Map() } = options;
    this._options = { ...options, token: null };
    this._http = new Http(server, options);
    this._witness = new Witness(new Http(server, { ...options, token: null }), key ?? undefined, memory);
  }

  /** @type {(route: string, query?: object, options?: CallOptions) => Promise<any>} */
  #get(route, query, { signal } = {}) {
    return this._http.json("GET", route, { query, signal });
  }

  /** @type {(route: string, body?: object, options?: WriteOptions) => Promise<any>} */
  _post(route, body = {}, { idempotencyKey = newIdempotencyKey(), signal } = {}) {
    return resumable(() => this._http.json("POST", route, { body, idempotencyKey, signal }));
  }

  /**
   * Each item of a paged list. Only the query is taken from `next`, so that a token goes to no other address.
   * @type {(route: string, query: object | null, options?: CallOptions) => AsyncGenerator<any>}
   */
  async *#items(route, query, options) {
    while (query) {
      const { data, next } = (await this.#get(route, query, options)) ?? {};
      if (!Array.isArray(data)) noAnswer(`${route} did not respond with a page of a list`);
      yield* data;
      query = next ? Object.fromEntries(new URL(next, this._http.server).searchParams) : null;
    }
  }

  /** @type {Public["check"]} */
  async check(roll, { signal } = {}) {
    await this._witness.check(roll, this._http, { signal });
    return roll;
  }

  /** @type {(roll: any, asked: {id?: string, room?: string}, options?: ReadOptions) => Promise<any>} */
  async #checkRead(roll, asked, options) {
    if (options?.checked === false) return roll;
    const { id, room } = await this.check(roll, options);
    ensure(id === (asked.id ?? id) && room === (asked.room ?? room), "shown", "the server sent another roll");
    if (asked.id) ensureDiceShown(roll);
    return roll;
  }

  /** @type {Public["getRoll"]} */
  async getRoll(id, options) {
    return this.#checkRead(await this.#get(path`/v1/rolls/${id}`, {}, options), { id }, options);
  }

  /** @type {Public["proof"]} */
  async proof(id, options) {
    const proof = await this.#get(path`/v1/rolls/${id}/proof`, {}, options);
    await this.#checkRead(proof, { id }, options);
    carrying(proof, () => ensure(proof.checkpoint, "log", "the proof has no checkpoint"));
    return proof;
  }

  /** @type {(id: string, verb: string, options?: ReadOptions & WriteOptions) => Promise<any>} */
  #changeRoll(id, verb, { idempotencyKey = newIdempotencyKey(), ...options } = {}) {
    const send = () => this._post(path`/v1/rolls/${id}/${verb}`, {}, { ...options, idempotencyKey });
    return resumable(async () => this.#checkRead(await send(), { id }, options));
  }

  /** @type {Public["reveal"]} */
  async reveal(id, options) {
    return this.#changeRoll(id, "reveal", options);
  }

  /** @type {Public["void"]} */
  async void(open, options) {
    const roll = await this.#changeRoll(idOf(open), "void", options);
    carrying(roll, () => ensure(roll.status === "void", "shown", "the server did not void the roll"));
    return roll;
  }

  /** @type {Public["history"]} */
  async *history(room, query = {}, options = {}) {
    const gapless = options.checked !== false && FILTERS.every((name) => query[name] == null);
    const step = query.order === "asc" ? 1 : -1;
    let due = step > 0 ? Number(query.after ?? 0) + 1 : undefined;
    for await (const roll of this.#items(path`/v1/rooms/${room}/rolls`, query, options)) {
      await this.#checkRead(roll, { room }, options);
      ensure(!gapless || roll.seq === (due ?? roll.seq), "chain", `the history leaves roll ${due} out`);
      due = roll.seq + step;
      yield roll;
    }
  }

  /** @type {Public["events"]} */
  events(room, options = {}) {
    const { checked } = options;
    return follow(this._http, room, (roll) => this.#checkRead(roll, { room }, { checked }), options);
  }

  /** @type {Public["changes"]} */
  async changes(query, options) {
    const page = await this.#get("/v1/changes", query, options);
    for (const { type, room, data } of page.data) {
      if (type.startsWith("roll.")) await this.#checkRead(data, { room }, options);
    }
    return page;
  }

  /** @type {Public["exportRoom"]} */
  async exportRoom(room, { signal } = {}) {
    return this._http.stream(path`/v1/rooms/${room}/export`, { signal, waitForQuota: true });
  }

  /** @type {Public["verifyRoom"]} */
  async verifyRoom(room, options = {}) {
    return this._witness.verifyRoom(room, () => this.exportRoom(room, options), options);
  }

  /** @type {Public["sentCommits"]} */
  async sentCommits(room) {
    return this._witness.sent(room);
  }

  /** @type {Public["logKey"]} */
  async logKey({ signal } = {}) {
    return (await this._witness.key(signal)).text;
  }

  /** @type {Public["forget"]} */
  async forget(room) {
    return this._witness.forget(room);
  }

  /** @type {Public["forgetKey"]} */
  async forgetKey() {
    return this._witness.forgetKey();
  }

  /** @type {Public["log"]} */
  async log(options) {
    return this.#get("/v1/log", {}, options);
  }

  /** @type {Public["setup"]} */
  async setup(query, options) {
    return this.#get("/v1/setup", asQuery(query), options);
  }

  /** @type {Public["odds"]} */
  async odds(query, options) {
    return this.#get("/v1/odds", asQuery(query), options);
  }

  /** @type {Public["stats"]} */
  async stats(room, query, options) {
    return this.#get(path`/v1/rooms/${room}/stats`, query, options);
  }

  /** @type {Public["siteStats"]} */
  async siteStats(query, options) {
    return this.#get("/v1/stats", query, options);
  }

  /** @type {Public["createRoom"]} */
  async createRoom(request, options) {
    return this._post("/v1/rooms", request, options);
  }

  /** @type {Public["getRoom"]} */
  async getRoom(room, options) {
    return this.#get(path`/v1/rooms/${room}`, {}, options);
  }

  /** @type {Public["rooms"]} */
  rooms(query = {}, options = {}) {
    return this.#items("/v1/rooms", query, options);
  }

  /** @type {Public["updateRoom"]} */
  async updateRoom(room, changes, { signal } = {}) {
    return this._http.json("PATCH", path`/v1/rooms/${room}`, { body: changes, signal });
  }

  /** @type {Public["closeRoom"]} */
  async closeRoom(room, options) {
    return this._post(path`/v1/rooms/${room}/close`, {}, options);
  }

  /** @type {Public["deleteRoom"]} */
  async deleteRoom(room, { signal } = {}) {
    await this._http.json("DELETE", path`/v1/rooms/${room}`, { signal }).catch((error) => {
      // The first try may have deleted it, and lost its answer.
      if (!(error instanceof ApiError && error.status === GONE)) throw error;
    });
  }

  /** @type {Public["erase"]} */
  async erase(room, request, options) {
    return this._post(path`/v1/rooms/${room}/erase`, request, options);
  }

  /** @type {Public["eraseEverywhere"]} */
  async eraseEverywhere(request, options) {
    return this._post("/v1/erase", request, options);
  }

  /** @type {Public["replaceOwnerToken"]} */
  async replaceOwnerToken(room, options) {
    return this._post(path`/v1/rooms/${room}/owner-token`, {}, options);
  }

  /** @type {Public["addPlayer"]} */
  async addPlayer(room, request, options) {
    return this._post(path`/v1/rooms/${room}/players`, request, options);
  }

  /** @type {Public["players"]} */
  async players(room, options) {
    const players = [];
    for await (const player of this.#items(path`/v1/rooms/${room}/players`, {}, options))
      players.push(player);
    return players;
  }

  /** @type {Public["getPlayer"]} */
  async getPlayer(room, id, options) {
    return this.#get(path`/v1/rooms/${room}/players/${id}`, {}, options);
  }

  /** @type {Public["revokePlayer"]} */
  async revokePlayer(room, id, { signal } = {}) {
    await this._http.json("DELETE", path`/v1/rooms/${room}/players/${id}`, { signal });
  }
}
