/** Asking before something that cannot be undone. */

import { byId, fill } from "../lib/dom.js";
import { t } from "../lib/words.js";

/**
 * @param {string} question
 * @param {string} answer The button that says yes.
 * @param {string} refusal The one that says no.
 * @returns {Promise<boolean>}
 */
export function confirmed(question, answer, refusal = t("cancel")) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("confirm"));
  fill(byId("confirm-question"), question);
  fill(byId("confirm-yes"), answer);
  fill(byId("confirm-no"), refusal);
  byId("confirm-no").onclick = () => dialog.close();
  // The dialog may open under the second half of a double click, which is no answer.
  byId("confirm-yes").onclick = (event) => {
    if (event.detail <= 1) dialog.close("yes");
  };
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      if (dialog.open) return;
      // The question may hold a name that is about to be erased.
      fill(byId("confirm-question"));
      resolve(dialog.returnValue === "yes");
    };
  });
}
