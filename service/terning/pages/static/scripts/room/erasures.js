/**
 * Keeps this browser from writing back what it has erased. Open tabs are told the words. Nothing may store
 * those, so a page that Back or a restored tab brings up learns only that there was an erasure.
 */

/** @import { Roller } from "../roller/model.js" */

import { page } from "../lib/page.js";
import { Bookmarked, Stored } from "../lib/storage.js";
import { namesIn, namesOf, tableIn } from "../roller/draft.js";
import { wordsOf } from "../roller/model.js";
import { dropMentionsFromRecent } from "../roller/recent.js";
import { privateRoom } from "./keyring.js";
import { dropNamedRolls } from "./named-rolls.js";

const CHANNEL = `terning:${page.root}/erasures`;

/** @param {string | undefined} room */
const lastErasure = (room) => new Stored(`erased-at:${room}`, 0);

/**
 * Tell every tab, this one too.
 * @param {string} room
 * @param {string[]} [words] Without them, all of the room's text was erased.
 */
export function announceErasure(room, words) {
  lastErasure(room).set(Date.now());
  if (words && privateRoom.get()?.room === room) dropMentionsFromRecent(words);
  dropNamedRolls(room, words);
  const channel = new BroadcastChannel(CHANNEL);
  channel.postMessage({ room, words });
  channel.close();
}

/**
 * @param {Roller} roller
 * @param {() => string | undefined} roomOf Where the roller's next roll would go.
 */
export function heedErasures(roller, roomOf) {
  /** @type {Bookmarked<number>} When this page last knew of every erasure. */
  const upToDate = new Bookmarked("erasures");
  /** The name, the label and any comment, whatever they say. */
  const wording = () => {
    const { draft, outcome, unanswered } = roller.state;
    const orders = [...unanswered, ...(outcome ? [outcome] : [])].map(({ order }) => order);
    const commented = /\p{L}.*[#\s[]/u.test(draft.notation) ? [draft.notation] : [];
    return [...[draft, ...orders].flatMap(({ player, label }) => wordsOf({ player, label })), ...commented];
  };
  const catchUp = () => {
    if ((upToDate.get() ?? Infinity) < lastErasure(roomOf()).get()) roller.forgetWords(wording());
    upToDate.set(Date.now());
  };
  new BroadcastChannel(CHANNEL).addEventListener("message", ({ data: { room, words } }) => {
    if (room !== roomOf()) return;
    const { draft } = roller.state;
    roller.forgetWords(
      words ?? [...wording(), ...namesIn(draft.faces), ...namesOf(tableIn(draft)), draft.bands],
    );
    upToDate.set(Date.now());
  });
  addEventListener("pageshow", catchUp);
  catchUp();
}
