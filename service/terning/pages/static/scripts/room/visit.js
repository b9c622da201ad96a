/** Who the visitor is in this room, and calls made as that person. */

/** @import { Client, Room } from "../lib/client.js" */

import { terning } from "../lib/client.js";
import { linkedSecret, page } from "../lib/page.js";
import { refusedWith } from "../lib/problems.js";
import { isUnanswered, once } from "../lib/retrying.js";
import { setAddress } from "../lib/storage.js";
import { t } from "../lib/words.js";
import {
  forget,
  forgetRoom,
  keep,
  keptFor,
  Links,
  privateRoom,
  releasePrivateRoom,
  tabTokenFor,
  tokensFor,
} from "./keyring.js";

export class Visit {
  /** @type {{role: "anyone" | "owner" | "player", name?: string | null, id?: string | null}} */
  you = { role: "anyone" };
  /** Whether the visitor came with a token that does not work. */
  refused = false;
  /** Whether the room is for members, and the visitor is none. */
  shutOut = false;
  closed = false;
  membersOnly = false;
  hasPlayers = false;
  /** @type {string | null} */
  name = null;

  /** @param {string} room */
  constructor(room) {
    this.room = room;
    this.links = new Links(room);
    this.tabToken = tabTokenFor(room);
    const linked = linkedSecret("token");
    // Out of the address bar, the token cannot be passed on by accident.
    if (linked) setAddress(location.pathname + location.search);
    /** The tokens to fall back on, so that an old link does not lock out a browser that has a good one. */
    this.spares = [...new Set([...(linked ? [linked] : []), ...tokensFor(room)])];
    this.token = this.spares.shift();
    this.tabToken.set(this.token ?? null);
  }

  get client() {
    return terning.withToken(this.token ?? null);
  }

  /** The address that lets another browser in as this visitor. */
  get ownLink() {
    return `${page.publicUrl}/rooms/${this.room}#token=${this.token}`;
  }

  get isOwner() {
    return this.you.role === "owner";
  }

  /** Whether this browser holds the game master's token, while this tab uses another. */
  get canReturn() {
    return !this.isOwner && keptFor(this.room)?.role === "owner";
  }

  returnToOwner() {
    this.tabToken.set(null);
    history.replaceState(null, "");
    location.reload();
  }

  /** Learn what the token is good for. With no token that works, the visitor is a stranger. */
  async begin() {
    const { room, token } = this;
    this.shutOut = !token && Boolean(page.members_only);
    if (this.shutOut) return;
    try {
      const { you, has_players = false, ...state } = await this.client.getRoom(room);
      this.you = you;
      this.hasPlayers = has_players;
      this.learn(state);
    } catch (error) {
      if (!refusedWith(error, 401, 403)) throw error;
      this.shutOut = !token;
      if (!token) return;
      // The token may have been replaced from this browser, and the answer lost.
      const replaced = isUnanswered(this.#replacement) && (await this.#tryReplacing());
      if (!replaced) {
        // A 403 is another room's token, which is still good there.
        if (refusedWith(error, 401)) forget(token);
        [this.token, this.refused] = [this.spares.shift(), true];
        if (this.token) this.tabToken.set(this.token);
      }
      await this.begin();
    }
  }

  /** @param {Pick<Room, "name" | "closed" | "members_only">} state */
  learn({ name, closed = false, members_only = false }) {
    const { room, token, you } = this;
    Object.assign(this, { name, closed: closed || this.closed, membersOnly: members_only });
    if (token) keep({ room, token, name, role: you.role });
    if (!members_only && privateRoom.get()?.membersOnly) releasePrivateRoom(room);
  }

  get title() {
    if (this.room === "lobby") return t("rooms.lobby");
    return this.name ?? t(privateRoom.get()?.room === this.room ? "rooms.private" : "room.unnamed");
  }

  get #replacement() {
    return `owner-token ${this.room}`;
  }

  #tryReplacing() {
    return this.replaceToken().then(
      () => true,
      (error) => (refusedWith(error, 401, 403, 409) ? false : Promise.reject(error)),
    );
  }

  replaceToken() {
    return once(this.#replacement, async (options) => {
      const { owner_token: token } = await this.client.replaceOwnerToken(this.room, options);
      this.token = token;
      this.tabToken.set(token);
      keep({ room: this.room, token, name: this.name, role: "owner" });
    });
  }

  /**
   * Call the API. If the visitor has lost their access or the room is gone, the page starts again as what is left.
   * @template T
   * @param {(client: Client, room: string) => Promise<T>} call
   */
  async ask(call) {
    try {
      return await call(this.client, this.room);
    } catch (error) {
      if (refusedWith(error, 410)) this.leave();
      else if (refusedWith(error, 401)) location.reload();
      throw error;
    }
  }

  /** The room has been deleted. */
  leave() {
    forgetRoom(this.room);
    location.reload();
  }
}
