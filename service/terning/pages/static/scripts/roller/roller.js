/** Joins a roller's model to its fields, its tray and the keyboard. */

/** @import { Host } from "./model.js" */

import { pause } from "../lib/client.js";
import { bringIntoView, byId } from "../lib/dom.js";
import { steadily } from "../lib/steady.js";
import { Roller } from "./model.js";
import { goToRefusal, mountForm } from "./setup-form.js";
import { mountTray } from "./tray.js";
import { mountWaiting } from "./waiting.js";

const DOUBLE_CLICK_MS = 500;
const FIELDS = "input:not([type=checkbox], [type=range]), textarea, select";

/** @param {Host} host */
export function mountRoller(host) {
  const roller = new Roller(host);
  const linked = roller.state.draft.notation;
  mountForm(roller, goToDice);
  mountTray(roller);
  mountWaiting(roller);
  roller.watch(
    () => [roller.state.draft.notation],
    (notation) => notation !== linked && steadily(() => document.getElementById("bad-link")?.remove()),
  );
  const roll = async () => {
    if (!isWhollyOnScreen(byId("dice"))) goToDice();
    if (!(await roller.roll())) goToRefusal();
  };

  let clickedAt = -Infinity;
  byId("roll").addEventListener("click", ({ detail, timeStamp }) => {
    // The server can answer between the two halves of a double click.
    if (detail > 1 && timeStamp - clickedAt < DOUBLE_CLICK_MS) return;
    clickedAt = timeStamp;
    roll();
  });
  byId("clear").addEventListener("click", () => roller.clear());
  byId("use-device").addEventListener("click", async () => {
    roller.useDevice(true);
    goToDice();
    // A throw that was still waiting for the server ends first.
    await pause(0);
    roll();
  });
  // After a tap on a die or a die's type, the space bar should roll and not tap it again.
  byId("roller").addEventListener(
    "click",
    ({ detail, target }) => {
      const tapped = detail > 0 && target instanceof Element && target.closest(".felt button, [data-picks]");
      if (tapped) byId("roll").focus({ preventScroll: true });
    },
    { capture: true },
  );
  // The same for a switch, which takes the focus only after the tap on its label.
  byId("roller").addEventListener("change", ({ target }) => {
    if (target instanceof Element && target.matches("[role=switch]:not(:focus-visible)"))
      byId("roll").focus({ preventScroll: true });
  });

  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    // A held Enter would press a button again and again.
    if (key === "Enter" && event.repeat && target instanceof HTMLButtonElement) return event.preventDefault();
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    // A click outside the roller leaves the focus on `main`, so the body has it only until the first one.
    if (!(target instanceof HTMLElement) || byId("roller").hidden) return;
    if (target !== document.body && !target.closest("#roller")) return;
    if (target.matches(FIELDS)) {
      if (key !== "Enter" || event.repeat || !target.matches("input:not([readonly])")) return;
      // The field is left at once, since the next key is meant for the dice.
      event.preventDefault();
      goToDice();
      roll();
    } else if (/^[1-9]$/.test(key)) roller.toggle(Number(key) - 1);
    else if (key === " " && !target.matches("button:not(#roll), summary, input, #dice[tabindex='0']")) {
      // Nobody means to roll dice that they have scrolled away from, so then the key scrolls on.
      if (!isOnScreen(byId("roll"))) return target.blur();
      if (target.id === "roll") return;
      event.preventDefault();
      if (!event.repeat) roll();
    }
  });
  return roller;
}

/** Scroll to the dice, which on a phone are a screen above the fields, and let the keys roll and hold. */
function goToDice() {
  byId("roll").focus({ preventScroll: true });
  bringIntoView(byId("tray"));
}

/** @param {Element} element */
function isOnScreen(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

/** @param {Element} element */
function isWhollyOnScreen(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return top >= 0 && bottom <= innerHeight;
}
