/** The last ten rolls, kept in this browser. */

/** @import { Mark, Outcome } from "../types.js" */

import { captionOf, glimpseOf, scoreOf } from "../dice/round.js";
import { titleOf } from "../dice/shape.js";
import { byId, fill, make, show } from "../lib/dom.js";
import { pageUrl } from "../lib/page.js";
import { Stored } from "../lib/storage.js";
import { clock, mentions, number, t } from "../lib/words.js";

const KEPT = 10;

/**
 * @typedef {object} Entry
 * @property {string} notation
 * @property {number} rounds
 * @property {string[]} [faces]
 * @property {string} glimpse
 * @property {number | null} total Null for many rounds, and for named faces.
 * @property {string} [landed] The row of a table that one round landed on, or its verdict.
 * @property {number} time
 * @property {Mark} mark
 * @property {string} [caption] The name and the label.
 * @property {string} [id]
 */

const recent = new Stored("recent", /** @type {Entry[]} */ ([]));

/** @param {Entry} entry */
function drawEntry(entry) {
  const { glimpse, total, landed, time, mark, id, caption } = entry;
  const title = id ? make("a", { href: pageUrl(`/r/${id}`) }, titleOf(entry)) : titleOf(entry);
  const caveat = mark === "device" || mark === "failed";
  return make(
    "li",
    {},
    make("b", { class: "result" }, total !== null && number(total)),
    make(
      "span",
      { class: "what" },
      landed && make("bdi", { class: "outcome" }, landed),
      make("span", {}, title),
      make("small", {}, glimpse),
      caption && make("bdi", { class: "caption" }, caption),
    ),
    make(
      "small",
      { class: "when" },
      clock(time),
      caveat && make("span", { class: `pill ${mark}` }, t(`recent.${mark}`)),
    ),
  );
}

export function showRecent() {
  const shown = recent.get();
  fill(byId("recent"), ...shown.map(drawEntry));
  show(byId("recent-empty"), shown.length === 0);
  show(byId("empty-recent"), shown.length > 0);
}

export function emptyRecent() {
  recent.set([]);
  showRecent();
}

/** @param {(id: string) => boolean} isGone Asked of each recorded roll. */
export function dropFromRecent(isGone) {
  recent.set(recent.get().filter(({ id }) => !(id && isGone(id))));
}

/** @param {string[]} words */
export function dropMentionsFromRecent(words) {
  recent.set(
    recent
      .get()
      .filter(
        ({ caption, landed, glimpse, faces = [] }) =>
          !mentions([caption, landed, glimpse, ...faces].join(" "), words),
      ),
  );
}

/** @param {Outcome} outcome */
export function remember({ roll, mark }) {
  const { notation, rounds, faces, id } = roll;
  const { total, outcome, successes } = scoreOf(roll);
  const entry = {
    notation,
    rounds,
    faces,
    id,
    mark,
    total,
    landed: outcome ?? successes,
    caption: captionOf(roll),
    glimpse: glimpseOf(roll),
    time: Date.now(),
  };
  recent.set([entry, ...recent.get()].slice(0, KEPT));
  showRecent();
}
