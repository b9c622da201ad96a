/** A room's history, newest first: live at the top, and paged at the bottom. */

/** @import { RecordedRoll } from "../types.js" */
/** @import { Visit } from "./visit.js" */

import { canCheck } from "../lib/client.js";
import { byId, fill, show } from "../lib/dom.js";
import { failedCheck, report } from "../lib/problems.js";
import { keepTrying } from "../lib/retrying.js";
import { steadily } from "../lib/steady.js";
import { Bookmarked } from "../lib/storage.js";
import { drawEntry } from "./feed-entry.js";
import { Latest } from "./latest.js";

const PAGE_SIZE = 25;
/** How many rolls a refresh reads, beyond those that the visitor has paged through. */
const MOST_REFRESHED = 200;

/**
 * @typedef {{roll: RecordedRoll, item: HTMLElement, failed?: boolean}} Entry
 *
 * @typedef {object} Paging How far the visitor has gone down the history.
 * @property {number} reach The lowest number to show.
 * @property {number} rolls How many older rolls they have asked for.
 * @property {number} fromEnd The scroll position in pixels from the end, which new rolls do not change.
 */

/**
 * How far a roll has come, for answers that arrive out of order. It only moves on: finished, revealed or erased.
 * @param {RecordedRoll} roll
 */
const progress = (roll) => roll.records.length + Number(roll.erased);

export class Feed {
  /** @type {Map<number, Entry>} */
  #shown = new Map();
  /** The lowest number that paging has reached. An event about an older roll waits for its page. */
  #floor = 0;
  /** @type {Bookmarked<Paging>} */
  #paging = new Bookmarked("paging");
  /** Whether a refresh is still to be answered. */
  #stale = true;
  #scroller = byId("feed-scroller");

  /**
   * @param {Visit} visit
   * @param {(roll: RecordedRoll, before?: RecordedRoll) => void} onRoll
   */
  constructor(visit, onRoll) {
    this.visit = visit;
    this.onRoll = onRoll;
    this.latest = new Latest(visit);
    byId("older").addEventListener("click", () => {
      const rolls = (this.#paging.get()?.rolls ?? 0) + PAGE_SIZE;
      this.#paging.set({ reach: this.#floor - PAGE_SIZE, rolls, fromEnd: 0 });
      // This read takes over from any that is under way, and then has its work to do too.
      if (this.#stale) this.refresh();
      else this.#load(PAGE_SIZE, { before: this.#floor });
    });
    this.#scroller.addEventListener("click", ({ target }) => {
      const [paging, { scrollHeight, scrollTop }] = [this.#paging.get(), this.#scroller];
      if (paging && target instanceof HTMLAnchorElement)
        this.#paging.set({ ...paging, fromEnd: scrollHeight - scrollTop });
    });
  }

  /** Read again what is shown, since any of it may have been revealed or erased. */
  refresh() {
    const paging = this.#paging.get();
    const reach = paging?.reach ?? (this.#shown.size > 0 ? this.#floor : Infinity);
    this.#stale = true;
    return this.#load(MOST_REFRESHED + (paging?.rolls ?? 0), { reach });
  }

  /** @param {number} seq */
  has(seq) {
    return this.#shown.has(seq);
  }

  /**
   * Read a page at least, and go on down to the number `reach`.
   * @param {number} most
   * @param {{before?: number, reach?: number}} range
   */
  #load(most, { before, reach = Infinity }) {
    const read = () =>
      this.visit.ask(async (client, room) => {
        const rolls = [];
        const expected = before ? most : Math.max(PAGE_SIZE, this.#shown.size);
        // One more than is wanted tells whether there are older ones.
        const query = { limit: Math.min(MOST_REFRESHED, expected) + 1, before };
        for await (const roll of client.history(room, query, { checked: false })) {
          if (rolls.length >= most || (rolls.length >= PAGE_SIZE && roll.seq < reach))
            return { rolls, floor: roll.seq + 1 };
          rolls.push(/** @type {RecordedRoll} */ (roll));
        }
        return { rolls, floor: 0 };
      });
    return keepTrying(byId("feed-problem"), read, ({ rolls, floor }) => {
      const fromEnd = this.#shown.size === 0 && this.#paging.get()?.fromEnd;
      [this.#floor, this.#stale] = [floor, false];
      for (const [seq, { item }] of this.#shown) {
        if (seq < floor && this.#shown.delete(seq)) steadily(() => item.remove());
      }
      for (const roll of rolls) this.#put(roll);
      show(byId("older"), floor > 0);
      show(byId("feed-empty"), this.#shown.size === 0);
      this.#drawLatest();
      if (fromEnd) this.#scroller.scrollTop = this.#scroller.scrollHeight - fromEnd;
    });
  }

  /**
   * @param {RecordedRoll} roll
   * @param {{redraw?: boolean}} options
   */
  put(roll, { redraw = false } = {}) {
    this.#put(roll, redraw);
    this.#drawLatest();
  }

  #drawLatest() {
    this.latest.draw([...this.#shown.values()].sort((one, other) => other.roll.seq - one.roll.seq));
  }

  /** @param {RecordedRoll} roll */
  #put(roll, redraw = false) {
    // The room may have got its first player since the page was opened.
    if (!this.visit.hasPlayers && roll.by && roll.by !== "owner" && roll.room !== "lobby") {
      this.visit.hasPlayers = true;
      for (const earlier of this.#shown.values()) this.#put(earlier.roll, true);
    }
    const known = this.#shown.get(roll.seq);
    const isNews = !known || progress(roll) > progress(known.roll);
    if (roll.seq < this.#floor || !(isNews || redraw)) return;
    const newest = isNews ? roll : known.roll;
    const item = drawEntry(newest, this);
    this.#shown.set(roll.seq, { roll: newest, item });
    steadily(() => {
      if (known) return known.item.replaceWith(item);
      const older = [...byId("feed").children].find(
        (other) => /** @type {HTMLLIElement} */ (other).value < roll.seq,
      );
      byId("feed").insertBefore(item, older ?? null);
    });
    show(byId("feed-empty"), false);
    this.onRoll(newest, known?.roll);
    this.#check(newest, item);
  }

  /**
   * @param {RecordedRoll} roll
   * @param {HTMLElement} item
   */
  async #check(roll, item) {
    // A roll that is too large for the list shows no dice here, and throwing them again would stall the page.
    if (roll.omitted === "size" || !(await canCheck())) return;
    try {
      await this.visit.client.check(/** @type {any} */ (roll));
    } catch (error) {
      if (!failedCheck(error)) return fill(byId("feed-problem"), report(error));
      for (const pill of item.querySelectorAll(".failed")) show(pill, true);
      if (this.#shown.get(roll.seq)?.item === item) this.#shown.set(roll.seq, { roll, item, failed: true });
      this.#drawLatest();
    }
  }
}
