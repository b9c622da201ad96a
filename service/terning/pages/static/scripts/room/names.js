/** What a room calls those who roll in it, and the colour of each. */

/** @import { RecordedRoll } from "../types.js" */

import { make } from "../lib/dom.js";
import { sameWords, t } from "../lib/words.js";
import { privateRoom } from "./keyring.js";

// What a reader takes for the room's owner. All languages count, since each player reads in their own.
const TITLES = "Game master,Gamemaster,GM,DM,Spilleder,The room's owner,Rummets ejer,Rommets eier".split(",");
const OWNERS_HUE = 85;
const HUES = [25, 255, 145, 345, 200, 305, 55];

/** @type {Map<string, number>} */
const hues = new Map();

/** @param {string} name */
export const isTitle = (name) => TITLES.some((title) => sameWords(title, name));

/** @param {RecordedRoll} roll */
export function whoRolled({ player, erased, room }) {
  const owner = privateRoom.get()?.room === room ? "who.you" : "who.owner";
  return player ?? t(erased ? "who.erased" : room === "lobby" ? "who.anyone" : owner);
}

/**
 * A name picks its own hue, so that screens mostly agree. If another name has that, it takes the next free one.
 * @param {string} name
 */
function hueOf(name) {
  const first = [...name].reduce((sum, letter) => sum + letter.charCodeAt(0), 0) % HUES.length;
  const taken = new Set(hues.values());
  const free = [...HUES.slice(first), ...HUES].find((hue) => !taken.has(hue));
  const hue = hues.get(name) ?? free ?? HUES[first];
  hues.set(name, hue);
  return hue;
}

/**
 * Give an element the colour of whoever has this name, or the game master's.
 * @param {HTMLElement} element
 * @param {string | null} name
 */
export function coloured(element, name) {
  element.style.setProperty("--hue", String(name ? hueOf(name) : OWNERS_HUE));
  return element;
}

/**
 * Who rolled, with a note where a name that the owner typed could pass for a player, or a player for the owner.
 * @param {RecordedRoll} roll
 * @param {boolean} hasPlayers
 */
export function drawWho(roll, hasPlayers) {
  const { player, by } = roll;
  const note = by === "owner" ? hasPlayers && "who.by_owner" : isTitle(player ?? "") && "rooms.as_player";
  return [
    make("bdi", { class: "who" }, whoRolled(roll)),
    player && note && make("span", { class: "pill" }, t(note)),
  ];
}
