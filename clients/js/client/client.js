/** The client's rolling. `types/terning.d.ts` documents each method. */

/** @import { RollOptions, Terning as Public } from "../types/terning.js" */
/** @import { Agreement } from "./agreement.js" */
/** @import { Opener } from "./throws.js" */

import { refuseUnknownFields } from "./agreement.js";
import { newIdempotencyKey, path } from "./http.js";
import { Routes } from "./routes.js";
import { ensureAfter, idOf, resumable, Throws } from "./throws.js";

export class Terning extends Routes {
  get #throws() {
    return new Throws(this._http, this._witness);
  }

  /** @type {Public["withToken"]} */
  withToken(token) {
    const other = new Terning(this._http.server, { ...this._options, token });
    other._witness = this._witness;
    return other;
  }

  /** @type {(route: string, request: object, agree: () => Promise<Agreement>, options: RollOptions) => Promise<any>} */
  async #throwOne(route, request, agree, options) {
    if (options.checked === false) return this._post(route, request, options);
    const run = await this.#throws.rolling([await agree()], this.#opener(route, request), options);
    return resumable(async () => (await run())[0]);
  }

  /** @type {(route: string, request: object) => Opener} */
  #opener(route, request) {
    refuseCommits(request);
    return async ([client_commits], options) => [
      await this._post(route, { ...request, client_commits }, options),
    ];
  }

  /** @type {Public["roll"]} */
  async roll(room, request, options) {
    const agree = () => this.#throws.agreeOnRoll(room, request, options ?? {});
    return this.#throwOne(path`/v1/rooms/${room}/rolls`, request, agree, options ?? {});
  }

  /** @type {Public["reroll"]} */
  async reroll(parent, request = {}, options = undefined) {
    const agree = () => this.#throws.agreeOnReroll(parent, request, options ?? {});
    return this.#throwOne(path`/v1/rolls/${idOf(parent)}/reroll`, request, agree, options ?? {});
  }

  /** @type {Public["batch"]} */
  async batch(room, requests, { checked, idempotencyKey = newIdempotencyKey(), signal } = {}) {
    const route = path`/v1/rooms/${room}/batches`;
    /** @param {object[]} rolls */
    const send = async (rolls) => (await this._post(route, { rolls }, { idempotencyKey, signal })).data;
    if (checked === false) return resumable(() => send(requests));
    requests.forEach(refuseCommits);
    const throws = this.#throws;
    const agreements = await Promise.all(requests.map((each) => throws.agreeOnRoll(room, each, { signal })));
    /** @type {Opener} */
    const open = (commits) => send(requests.map((each, nth) => ({ ...each, client_commits: commits[nth] })));
    return resumable(await throws.rolling(agreements, open, { signal }));
  }

  /** @type {Public["open"]} */
  async open(room, request, options = {}) {
    const agreement = await this.#throws.agreeOnRoll(room, request, options);
    return this.#open(path`/v1/rooms/${room}/rolls`, request, agreement, options);
  }

  /** @type {Public["openReroll"]} */
  async openReroll(parent, request, options = {}) {
    const agreement = await this.#throws.agreeOnReroll(parent, request, options);
    return this.#open(path`/v1/rolls/${idOf(parent)}/reroll`, request, agreement, options);
  }

  /**
   * @param {string} route
   * @param {{client_commits: string[]}} request
   * @param {Agreement} agreement
   * @param {RollOptions} options
   */
  async #open(route, request, agreement, options) {
    const { idempotencyKey = newIdempotencyKey(), signal } = options;
    const client_commits = asSigned(request.client_commits);
    await this._witness.key(signal);
    // A caller's own key may replay an old roll.
    const floor = options.idempotencyKey ? () => null : await this.#throws.floor(String(agreement.room));
    return resumable(async () => {
      const roll = await this._post(route, request, { idempotencyKey, signal });
      ensureAfter(await floor(), await this.#throws.accept(roll, { ...agreement, client_commits }, signal));
      return roll;
    });
  }

  /** @type {Public["pledge"]} */
  async pledge(open, { seed, room, parent, client_commits, ...request }, options = {}) {
    refuseUnknownFields(request, parent ? "reroll" : "roll");
    const throws = this.#throws;
    const agreement = await (parent
      ? throws.agreeOnReroll(parent, request, options)
      : throws.agreeOnRoll(String(room), request, options));
    const roll = typeof open === "string" ? await throws.fetchRoll(open, options.signal) : open;
    const commits = client_commits && asSigned(client_commits);
    const agreed = { ...agreement, id: idOf(open), room: room ?? agreement.room, client_commits: commits };
    return throws.own(await throws.bind({ roll, seed }, agreed, options.signal));
  }

  /** @type {Public["sendSeed"]} */
  async sendSeed(pledge, { signal } = {}) {
    await this.#throws.own(await this.#throws.bind(pledge, null, signal));
    return resumable(() => this.#throws.send(pledge, "seeds", { client_seed: pledge.seed }, signal));
  }

  /** @type {Public["finish"]} */
  async finish(pledge, seeds = [pledge.seed], options = {}) {
    await this.#throws.own(await this.#throws.bind(pledge, null, options.signal));
    return resumable(() => this.#throws.finish(pledge, seeds, options));
  }

  /** @type {Public["result"]} */
  async result(pledge, { signal } = {}) {
    return this.#throws.holdToPledge(await this.#throws.fetchRoll(pledge.roll.id, signal), pledge, signal);
  }

  /** @type {Public["ticket"]} */
  async ticket(room, request, options = {}) {
    const agreement = await this.#throws.agreeOnRoll(room, request, options);
    const open = this.#opener(path`/v1/rooms/${room}/rolls`, request);
    const pledged = await this.#throws.opening([agreement], open, options);
    return resumable(async () => {
      const [{ roll, seed }] = await pledged();
      return { roll, seed, url: `${roll.url}#seed=${seed}` };
    });
  }

  /** @type {Public["throwTicket"]} */
  async throwTicket(ticket, options = {}) {
    const throws = this.#throws;
    const given = typeof ticket === "string" ? readTicket(ticket) : ticket;
    const roll = "roll" in given ? given.roll : await throws.fetchRoll(given.id, options.signal);
    const agreement = "roll" in given ? null : { id: given.id };
    const pledge = await throws.bind({ roll, seed: given.seed }, agreement, options.signal);
    return resumable(() => throws.finish(pledge, [pledge.seed], options));
  }
}

/** @param {readonly string[]} commits */
const asSigned = (commits) => commits.map((commit) => commit.trim().toLowerCase());

/** @param {object} request */
function refuseCommits(request) {
  if ("client_commits" in request)
    throw new TypeError("this draws its own seed; to give commits, use `open`");
}

/** @param {string} link */
function readTicket(link) {
  const [, id, seed] = /\/r\/([\w-]+)[^#]*#(?:.*&)?seed=([0-9a-f]{64})\b/i.exec(link) ?? [];
  if (!seed) throw new TypeError("a ticket's link ends in /r/ID#seed= and 64 hex digits");
  return { id, seed };
}
