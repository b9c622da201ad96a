/** The game master's list of players: making and revoking their links, and erasing a name. */

/** @import { Player } from "../lib/client.js" */
/** @import { Visit } from "./visit.js" */

import { all, button, byId, fill, inputById, make, onSubmit } from "../lib/dom.js";
import { pageUrl } from "../lib/page.js";
import { Failure } from "../lib/problems.js";
import { isUnanswered, keepTrying, once, tryOnce } from "../lib/retrying.js";
import { copyField } from "../lib/take-away.js";
import { sameWords, t } from "../lib/words.js";
import { confirmed } from "./confirm.js";
import { announceErasure } from "./erasures.js";
import { privateRoom, releasePrivateRoom } from "./keyring.js";
import { coloured, isTitle } from "./names.js";
import { showPlayerLink } from "./player-link.js";

const MOST_MENTIONS = 20;

export class Players {
  /** @type {Player[]} */
  #players = [];

  /**
   * @param {Visit} visit
   * @param {() => unknown} onErased
   */
  constructor(visit, onErased) {
    this.visit = visit;
    this.onErased = onErased;
    onSubmit("add-player", () => tryOnce(byId("players-problem"), () => this.#add()));
    for (const invite of all("[data-invite]"))
      invite.addEventListener("click", () => byId("new-player").focus());
    onSubmit("erase", () => tryOnce(byId("erase-problem"), () => this.#erase()));
  }

  refresh() {
    return keepTrying(
      byId("players-list-problem"),
      () => this.visit.ask((client, room) => client.players(room)),
      (players) => {
        this.#players = players;
        fill(byId("players"), ...players.map((player) => this.#draw(player)));
        fill(byId("names-of-players"), ...players.map(({ name }) => name && new Option(name, name)));
      },
    );
  }

  /** @param {Player} player */
  #draw({ id, name, revoked }) {
    const { visit } = this;
    const who = make("bdi", { class: "who" }, name ?? t("who.erased"));
    if (revoked || name === null) {
      visit.links.set(id);
      return make("li", { class: "revoked" }, who, make("span", { class: "pill" }, t("players.revoked")));
    }
    const revoke = async () => {
      if (!(await confirmed(t("players.confirm", { name }), t("players.revoke")))) return;
      await visit.ask((client, room) => client.revokePlayer(room, id));
      this.refresh();
    };
    const link = visit.links.get(id);
    const revokeButton = button(t("players.revoke"), () => tryOnce(byId("players-problem"), revoke));
    const code = link && button(t("players.qr"), () => showPlayerLink(visit.room, name, link));
    const field = link && copyField(link, t("players.link", { name }));
    return coloured(make("li", {}, who, code, revokeButton, field), name);
  }

  /**
   * The question to ask if a new player could be taken for someone else.
   * @param {string} name
   */
  #doubtAbout(name) {
    const namesake = this.#players.find((other) => !other.revoked && sameWords(other.name ?? "", name));
    if (namesake) return t("players.taken.confirm", { name: namesake.name });
    return isTitle(name) && t("players.title.confirm", { name });
  }

  async #add() {
    const field = inputById("new-player");
    const name = field.value.trim();
    const wish = `player ${this.visit.room} ${name}`;
    // After a lost answer, the namesake is the very player that is being made.
    const doubt = !isUnanswered(wish) && this.#doubtAbout(name);
    if (doubt && !(await confirmed(doubt, t("players.add")))) return;
    if (privateRoom.get()?.room === this.visit.room) {
      if (!(await confirmed(t("players.share.confirm", { name }), t("players.add")))) return;
      releasePrivateRoom(this.visit.room);
    }
    const player = await this.visit.ask((client, room) =>
      once(wish, (options) => client.addPlayer(room, { name }, options)),
    );
    this.visit.links.set(player.id, new URL(player.url, location.href).href);
    this.#players.push(player);
    field.value = "";
    this.refresh();
  }

  async #erase() {
    const field = inputById("erase-name");
    // The field keeps the exact name, since a retry comes after the lists have lost it.
    field.value = nameMeant(field.value.trim());
    const name = field.value;
    fill(byId("erase-done"));
    if (!(await confirmed(t("erase.confirm", { name }), t("erase.button")))) return;
    const {
      rolls,
      players,
      mentions = [],
      in_room_name,
    } = await this.visit.ask((client, room) =>
      once(`erase ${room} ${name}`, (options) => client.erase(room, { player: name }, options)),
    );
    const found = rolls + players > 0;
    const remains = mentions.length > 0 || in_room_name;
    announceErasure(this.visit.room, [name]);
    if (!found && !remains) throw new Failure(t("erase.unknown"));
    if (found) field.value = "";
    await this.onErased();
    const links = await Promise.all(mentions.slice(0, MOST_MENTIONS).map((id) => this.#linkTo(id)));
    const more = mentions.length - links.length;
    const note = links.length > 0 && ` ${t("erase.mentions")}`;
    byId("erase-done").dataset.verdict = remains ? "unusual" : "consistent";
    fill(
      byId("erase-done"),
      t(found ? "erase.done" : "erase.unknown"),
      in_room_name && ` ${t("erase.in_room_name")}`,
      note,
      ...links.flat(),
      more > 0 && ` ${t("tray.more", { count: more })}`,
    );
  }

  /** @param {string} id */
  async #linkTo(id) {
    const { seq } = await this.visit.client.getRoll(id, { checked: false });
    return [" ", make("a", { href: pageUrl(`/r/${id}`) }, t("roll.number", { seq }))];
  }
}

/**
 * The room's name that the typed one stands for. The server matches names exactly, but nobody can count the
 * spaces in one, and a phone adds capitals.
 * @param {string} typed
 */
function nameMeant(typed) {
  const known = all("#names option").map((option) => String(option.getAttribute("value")));
  return known.includes(typed) ? typed : (known.find((name) => sameWords(name, typed)) ?? typed);
}
