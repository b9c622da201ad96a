/** The compact roller for other sites. A sandboxed frame has no storage, so its room lasts for one visit. */

/** @import { Owned } from "./roller/own-room.js" */

import "./lib/every-page.js";
import { terning } from "./lib/client.js";
import { byId, fill, make, show } from "./lib/dom.js";
import { poll } from "./lib/live.js";
import { isPassing, refusedWith } from "./lib/problems.js";
import { Bookmarked } from "./lib/storage.js";
import { wordsOf } from "./roller/model.js";
import { ownRoom } from "./roller/own-room.js";
import { mountRoller } from "./roller/roller.js";
import { showSnippet } from "./roller/share.js";

/** @type {Bookmarked<Owned>} */
const owned = new Bookmarked("room");
const roller = mountRoller({ record: ownRoom(owned) });
roller.watch(() => [roller.state.setup], showSnippet);
roller.watch(
  () => [roller.undecided],
  (undecided) => show(byId("embedding"), window.top === window && !undecided),
);

/** Take the roll on the table away if its words have been erased, or its room deleted. */
async function heedErasure() {
  const [roll, own] = [roller.state.outcome?.roll, owned.get()];
  if (!own || !roll?.seq || wordsOf(roll).length === 0) return;
  const only = { after: roll.seq - 1, before: roll.seq + 1 };
  try {
    for await (const now of terning.withToken(own.token).history(own.room, only, { checked: false }))
      if (now.erased) roller.forgetRoll(now.id);
  } catch (error) {
    if (refusedWith(error, 401, 404, 410)) roller.forgetRoll(roll.id);
    else if (!isPassing(error)) throw error;
  }
}
poll(heedErasure);

// A roll's page opens over the dice. A frame shares its history with the page around it, so it could not go back.
const overlay = /** @type {HTMLDialogElement} */ (byId("overlay"));
byId("roller").addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a");
  if (!link || (window.top === window && (event.ctrlKey || event.metaKey || event.shiftKey))) return;
  event.preventDefault();
  fill(byId("overlay-page"), make("iframe", { src: link.href, title: link.textContent ?? "" }));
  overlay.showModal();
});
byId("back").addEventListener("click", () => overlay.close());
overlay.addEventListener("close", () => overlay.open || fill(byId("overlay-page")));
