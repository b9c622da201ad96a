/** Who rolled what in a file, from its signed records alone. */

/** @import { Settings, SignedRecord } from "../../../client/verify/record.js" */
/** @import { Thrown } from "../types.js" */

import { beginsRoll } from "../../../client/verify/entries.js";
import { throwFrom } from "../../../client/verify/life.js";
import { turnText } from "../dice/round.js";
import { titleOf } from "../dice/shape.js";
import { landed } from "../lib/client.js";
import { button, make, show } from "../lib/dom.js";
import { clock, t } from "../lib/words.js";
import { drawResult } from "../roller/result.js";

const PAGE = 10;

/**
 * @typedef {object} Listed
 * @property {number} seq
 * @property {Settings | null} settings Null if the roll is withheld.
 * @property {SignedRecord["text"]} text
 * @property {{server_seed: string, client_seeds?: string[]}} [seeds] Once it has been thrown.
 * @property {boolean} [voided]
 */

export class RollList {
  /** @type {Map<number, Listed>} */
  #rolls = new Map();
  lastSeq = 0;

  /** @param {SignedRecord} record */
  add({ entry, body, text }) {
    const { seq, kind } = entry;
    if (beginsRoll(entry)) {
      this.#rolls.set(seq, { seq, settings: body, text });
      this.lastSeq = seq;
    }
    const roll = this.#rolls.get(seq);
    if (roll && (kind === "roll" || kind === "finish")) roll.seeds = body;
    if (roll && kind === "void") roll.voided = true;
  }

  /** Draws a page of rolls at a time, since each one's dice are worked out again. */
  async draw() {
    const waiting = [...this.#rolls.values()];
    if (waiting.length === 0) return [];
    const list = make("ol", { class: "check-rolls" });
    const addPage = async () => {
      more.disabled = true;
      for (const roll of waiting.splice(0, PAGE)) list.append(await drawRoll(roll));
      more.disabled = false;
      show(more, waiting.length);
    };
    const more = button(t("verify.more"), addPage);
    await addPage();
    return [make("div", {}, make("h3", {}, t("verify.rolls")), list, more)];
  }
}

/** @param {Listed} listed */
async function drawRoll({ seq, settings, text, seeds, voided }) {
  const number = t("roll.number", { seq });
  if (!settings) return make("li", {}, make("small", {}, `${number} · ${t("roll.hidden")}`));
  const results = seeds && (await throwFrom(settings, seeds)).results;
  const totals = (results ?? []).map(({ total }) => total);
  const roll = /** @type {Thrown} */ ({
    notation: settings.notation,
    rounds: settings.rounds,
    max_throws: settings.max_throws,
    throw: settings.throw,
    held: settings.held.map(([position]) => position),
    ...text,
    results,
    landed: text?.bands && landed(text.bands, totals),
    omitted: voided ? "void" : "open",
  });
  const byOwner = settings.by === "owner";
  const nameless = settings.text && !text ? "who.erased" : byOwner ? "who.room_owner" : "who.anyone";
  const about = [number, titleOf(roll), turnText(roll), clock(settings.time)];
  return make(
    "li",
    {},
    make(
      "p",
      { class: "row" },
      make("bdi", { class: "who" }, text?.player ?? t(nameless)),
      byOwner && text?.player && make("span", { class: "pill" }, t("who.by_owner")),
      text?.label && make("bdi", {}, text.label),
    ),
    drawResult(roll),
    make("small", {}, about.filter(Boolean).join(" · ")),
  );
}
