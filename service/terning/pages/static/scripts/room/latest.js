/** The newest roll of each of the others, in a strip of fixed height above the tray. */

/** @import { RecordedRoll } from "../types.js" */
/** @import { Entry } from "./feed.js" */
/** @import { Visit } from "./visit.js" */

import { byId } from "../lib/dom.js";
import { steadily } from "../lib/steady.js";
import { Stored } from "../lib/storage.js";
import { drawCard } from "./feed-entry.js";

const MOST_SHOWN = 8;
const MOST_REMEMBERED = 200;

export class Latest {
  /** @type {Map<Entry, HTMLElement>} */
  #cards = new Map();
  /** @type {Stored<string[]>} The rolls of this tab's tray. The owner's token also makes tickets, which others throw. */
  #own = new Stored("own-rolls", [], "sessionStorage");

  /** @param {Visit} visit */
  constructor(visit) {
    this.visit = visit;
  }

  /** @param {string} id A roll that is thrown in this tray, and so is no news. */
  leaveOut(id) {
    this.#own.set([...new Set([id, ...this.#own.get()])].slice(0, MOST_REMEMBERED));
  }

  /** @param {Entry[]} entries The history, newest first. */
  draw(entries) {
    const { you, hasPlayers } = this.visit;
    const own = new Set(this.#own.get());
    /** @param {RecordedRoll} roll */
    const isOwn = ({ id, by }) => own.has(id) || (you.role === "player" && by === you.id);
    /** @type {Map<string, Entry>} */
    const newest = new Map();
    for (const entry of entries) {
      const { roll } = entry;
      const who = `${roll.by} ${roll.player}`;
      if (roll.status !== "done" || roll.erased || isOwn(roll) || newest.has(who)) continue;
      if (newest.set(who, entry).size === MOST_SHOWN) break;
    }
    const before = this.#cards;
    this.#cards = new Map(
      [...newest.values()].map((entry) => [entry, before.get(entry) ?? drawCard(entry, hasPlayers)]),
    );
    const cards = [...this.#cards.values()];
    // A card that stays is left alone, so that only a new one lands and is read aloud.
    steadily(() => {
      const list = byId("latest");
      for (const card of before.values()) if (!cards.includes(card)) card.remove();
      if (cards[0] !== list.firstElementChild) list.parentElement?.scrollTo({ left: 0 });
      cards.forEach((card, index) => {
        if (list.children[index] !== card) list.insertBefore(card, list.children[index] ?? null);
      });
    });
  }
}
