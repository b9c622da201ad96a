/** The secrets that this browser keeps: its rooms' tokens, and the links that it has made. */

/** @import { Owned } from "../roller/own-room.js" */
/** @import { NamedRoll } from "./named-rolls.js" */

import { Stored } from "../lib/storage.js";
import { dropFromRecent } from "../roller/recent.js";

/** @typedef {{room: string, token: string, name: string | null, role: string}} Membership */

/** Where the roller page records this visitor's rolls. */
export const privateRoom = new Stored("private-room", /** @type {Owned | null} */ (null));

const memberships = new Stored("rooms", /** @type {Membership[]} */ ([]));

/** @param {string} room */
export const namedRollsIn = (room) => new Stored(`named-rolls:${room}`, /** @type {NamedRoll[]} */ ([]));

export const knownRooms = () => memberships.get();

/**
 * @param {string} room
 * @returns {Pick<Membership, "token" | "role"> | undefined}
 */
export function keptFor(room) {
  const own = privateRoom.get();
  return own?.room === room ? { ...own, role: "owner" } : knownRooms().find((known) => known.room === room);
}

/**
 * This tab's token. A link's holds only for its own tab, so one browser can be both game master and player.
 * @param {string} room
 */
export const tabTokenFor = (room) =>
  new Stored(`token:${room}`, /** @type {string | null} */ (null), "sessionStorage");

/**
 * The tokens to try in a room: this tab's, and then the browser's.
 * @param {string} room
 */
export const tokensFor = (room) =>
  [...new Set([tabTokenFor(room).get(), keptFor(room)?.token])].flatMap((token) => token ?? []);

/**
 * Remember a room's token. A player's never replaces the owner's, which is shown only once.
 * @param {Membership} membership
 */
export function keep(membership) {
  const { room, token, role } = membership;
  if (keptFor(room)?.role === "owner" && role !== "owner") return;
  if (privateRoom.get()?.room === room) privateRoom.set({ ...privateRoom.get(), room, token });
  else memberships.set([membership, ...knownRooms().filter((other) => other.room !== room)]);
}

/**
 * If this is the roller page's own room, make it a room like any other, now that others can read it.
 * @param {string} room
 */
export function releasePrivateRoom(room) {
  const own = privateRoom.get();
  if (own?.room !== room) return;
  privateRoom.set(null);
  keep({ room, token: own.token, name: null, role: "owner" });
}

/** @param {string} token */
export function forget(token) {
  memberships.set(knownRooms().filter((known) => known.token !== token));
  if (privateRoom.get()?.token === token) privateRoom.set(null);
}

/**
 * Forget all that leads to a deleted room, or names it.
 * @param {string} room
 */
export function forgetRoom(room) {
  if (privateRoom.get()?.room === room) {
    dropFromRecent(() => true);
    privateRoom.set(null);
  }
  memberships.set(knownRooms().filter((known) => known.room !== room));
  new Links(room).stored.set({});
  namedRollsIn(room).set([]);
}

/**
 * @param {string} room
 * @param {string | null} name
 */
export function keepName(room, name) {
  memberships.set(knownRooms().map((known) => (known.room === room ? { ...known, name } : known)));
}

/** The links that a game master has made in a room, by the id of the player or the ticket. The server shows each once. */
export class Links {
  /** @param {string} room */
  constructor(room) {
    this.stored = new Stored(`links:${room}`, /** @type {Record<string, string | undefined>} */ ({}));
  }

  /** @param {string} id */
  get(id) {
    return this.stored.get()[id];
  }

  /**
   * @param {string} id
   * @param {string} [link] Without one, the link is forgotten.
   */
  set(id, link) {
    if (link !== this.get(id)) this.stored.set({ ...this.stored.get(), [id]: link });
  }
}
