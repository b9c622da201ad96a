/** Below the felt: a throw that was left unfinished, and one that was cancelled. */

/** @import { Attempt, Voided } from "../types.js" */
/** @import { Roller } from "./model.js" */

import { titleOf } from "../dice/shape.js";
import { button, byId, fill, make } from "../lib/dom.js";
import { page, pageUrl } from "../lib/page.js";
import { t } from "../lib/words.js";
import { confirmed } from "../room/confirm.js";
import { drawThrownAway } from "./die.js";

/** @param {Roller} roller */
export function mountWaiting(roller) {
  roller.watch(
    () => [roller.waiting],
    (attempt) => fill(byId("waiting"), ...(attempt ? drawWaiting(attempt, roller) : [])),
  );
  roller.watch(
    () => [roller.state.voided],
    (voided) => fill(byId("voided"), ...(voided ? drawVoided(voided) : [])),
  );
}

/**
 * @param {Attempt} attempt
 * @param {Roller} roller
 */
function drawWaiting(attempt, roller) {
  const { player, label, setup } = attempt.order;
  const what = [player, label, titleOf(setup)].filter(Boolean).join(" · ");
  /** @param {boolean} cancel */
  const resolve = (cancel) => {
    // The button goes, and the focus must not go with it.
    byId("roll").focus({ preventScroll: true });
    return roller.resolve(attempt, { cancel });
  };
  const cancel = async () =>
    (await confirmed(t("waiting.confirm", { what }), t("void.button"), t("void.keep"))) && resolve(true);
  return [
    make("p", {}, t("waiting.text", { what })),
    make(
      "div",
      { class: "row" },
      button(t("waiting.finish"), () => resolve(false), { id: "finish-waiting" }),
      page.room !== "lobby" && button(t("void.button"), cancel, { id: "cancel-waiting" }),
    ),
  ];
}

/** @param {Voided} voided */
function drawVoided(voided) {
  const { id, seq } = voided.roll;
  const link = make("a", { href: pageUrl(`/r/${id}`) }, t("void.told", { seq }));
  return [make("p", {}, link, ` ${t("void.told.text")}`), ...drawThrownAway(voided)];
}
