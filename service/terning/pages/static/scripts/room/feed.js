/** A room's history, newest first: live at the top, and paged at the bottom. */

/** @import { RecordedRoll } from "../types.js" */
/** @import { Visit } from "./visit.js" */

import { canCheck } from "../lib/client.js";
import { byId, fill, show } from "../lib/dom.js";
import { failedCheck, report } from "../lib/problems.js";
import { keepTrying } from "../lib/retrying.js";
import { steadily } from "../lib/steady.js";
import { drawEntry } from "./feed-entry.js";

const PAGE_SIZE = 25;
const MOST_REFRESHED = 200;

/**
 * A roll only ever moves on: it is finished, revealed or erased. Answers may still arrive out of order.
 * @param {RecordedRoll} roll
 */
const progress = (roll) => roll.records.length + Number(roll.erased);

export class Feed {
  /** @type {Map<number, {roll: RecordedRoll, item: HTMLElement}>} */
  #shown = new Map();
  /** The lowest number that paging has reached. An event about an older roll waits for its page. */
  #floor = 0;

  /**
   * @param {Visit} visit
   * @param {(roll: RecordedRoll, before?: RecordedRoll) => void} onRoll
   */
  constructor(visit, onRoll) {
    this.visit = visit;
    this.onRoll = onRoll;
    byId("older").addEventListener("click", () => this.#load(PAGE_SIZE, this.#floor));
  }

  /** Read again what is shown, since any of it may have been revealed or erased. */
  refresh() {
    return this.#load(Math.min(MOST_REFRESHED, Math.max(PAGE_SIZE, this.#shown.size)));
  }

  /**
   * @param {number} count
   * @param {number} [before]
   */
  #load(count, before) {
    const read = () =>
      this.visit.ask(async (client, room) => {
        const rolls = [];
        const query = { limit: count + 1, before };
        // One more than is wanted tells whether there are older ones.
        for await (const roll of client.history(room, query, { checked: false })) {
          if (rolls.push(/** @type {RecordedRoll} */ (roll)) > count) break;
        }
        return rolls;
      });
    return keepTrying(byId("feed-problem"), read, (rolls) => {
      this.#floor = rolls.length > count ? rolls[count - 1].seq : 0;
      for (const [seq, { item }] of this.#shown) {
        if (seq < this.#floor && this.#shown.delete(seq)) steadily(() => item.remove());
      }
      for (const roll of rolls) this.put(roll);
      show(byId("older"), this.#floor > 0);
      show(byId("feed-empty"), this.#shown.size === 0);
    });
  }

  /**
   * @param {RecordedRoll} roll
   * @param {{redraw?: boolean}} options
   */
  put(roll, { redraw = false } = {}) {
    // The room may have got its first player since the page was opened.
    if (!this.visit.hasPlayers && roll.by && roll.by !== "owner" && roll.room !== "lobby") {
      this.visit.hasPlayers = true;
      for (const earlier of this.#shown.values()) this.put(earlier.roll, { redraw: true });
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
      if (failedCheck(error)) for (const pill of item.querySelectorAll(".failed")) show(pill, true);
      else fill(byId("feed-problem"), report(error));
    }
  }
}
