/** The few rolls, such as "Sword", that this browser keeps for a room, each one press away. */

/** @import { Roller } from "../roller/model.js" */
/** @import { Setup } from "../types.js" */

import { titleOf } from "../dice/shape.js";
import { bringIntoView, byId, fill, inputById, make, onPress, onSubmit } from "../lib/dom.js";
import { setupQuery } from "../lib/page.js";
import { mentions, sameWords, t } from "../lib/words.js";
import { namesOf } from "../roller/draft.js";
import { goToRefusal } from "../roller/setup-form.js";
import { namedRollsIn } from "./keyring.js";

const MOST_KEPT = 12;

/** @typedef {{name: string, setup: Setup}} NamedRoll */

/**
 * Forget those that would write erased words back.
 * @param {string} room
 * @param {string[]} [words] Without them, all are forgotten.
 */
export function dropNamedRolls(room, words) {
  const isClean = (/** @type {NamedRoll} */ { name, setup }) =>
    words && ![name, ...namesOf(setup)].some((text) => mentions(text, words));
  namedRollsIn(room).set(namedRollsIn(room).get().filter(isClean));
}

/**
 * @param {Roller} roller
 * @param {string} room
 */
export function mountNamedRolls(roller, room) {
  const kept = namedRollsIn(room);
  const dialog = /** @type {HTMLDialogElement} */ (byId("named-dialog"));

  /** @param {NamedRoll} named */
  function drawButton({ name, setup }) {
    const element = make(
      "button",
      { type: "button", class: "button small", title: titleOf(setup), "data-picks": "" },
      make("bdi", {}, name),
    );
    onPress(element, async () => {
      if (roller.busy) return;
      roller.clear();
      roller.choose(setup);
      roller.edit("label", name);
      bringIntoView(byId("tray"));
      if (!(await roller.roll())) goToRefusal();
    });
    return element;
  }

  /** @param {NamedRoll} named */
  function drawRow({ name, setup }) {
    const remove = make("button", { type: "button", class: "button small" }, t("named.remove"));
    onPress(remove, () => {
      // With the focus on no element, the space bar would roll behind the dialog.
      dialog.focus();
      keep(kept.get().filter((other) => other.name !== name));
    });
    return make("li", {}, make("bdi", {}, name), make("code", {}, titleOf(setup)), remove);
  }

  function draw() {
    fill(byId("named-rolls"), ...kept.get().map(drawButton));
    fill(byId("named-list"), ...kept.get().map(drawRow));
    fill(byId("named-problem"));
  }

  /** @param {NamedRoll[]} rolls */
  function keep(rolls) {
    kept.set(rolls);
    draw();
  }

  byId("name-roll").addEventListener("click", async () => {
    const setup = await roller.settle();
    if (!setup) return goToRefusal();
    fill(byId("named-label"), t("named.name", { setup: titleOf(setup) }));
    inputById("named-name").value = roller.state.draft.label;
    draw();
    dialog.showModal();
    inputById("named-name").select();
  });
  onSubmit("named-form", async () => {
    const [name, rolls] = [inputById("named-name").value.trim(), kept.get()];
    const namesake = rolls.findIndex((other) => sameWords(other.name, name));
    if (namesake < 0 && rolls.length >= MOST_KEPT)
      return fill(byId("named-problem"), t("named.full", { max: MOST_KEPT }));
    rolls[namesake < 0 ? rolls.length : namesake] = { name, setup: roller.state.setup };
    keep(rolls);
    dialog.close();
  });

  // A name belongs to its dice, and does not go on to the next that are chosen.
  let before = roller.state.setup;
  roller.watch(
    () => [roller.state.setup],
    (setup) => {
      const [left, { label }] = [setupQuery(before), roller.state.draft];
      before = setup;
      const named = kept.get().find(({ name }) => name === label.trim());
      if (named && setupQuery(named.setup) === left && setupQuery(setup) !== left) roller.edit("label", "");
    },
  );
  // An erasure, which changes the roller too, may have taken one away.
  roller.watch(() => [JSON.stringify(kept.get())], draw);
  addEventListener("storage", ({ key }) => key === kept.key && draw());
}
