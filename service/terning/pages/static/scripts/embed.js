/** The compact roller for other sites. A sandboxed frame has no storage, so its room lasts for one visit. */

import "./lib/every-page.js";
import { byId, show } from "./lib/dom.js";
import { Bookmarked } from "./lib/storage.js";
import { ownRoom } from "./roller/own-room.js";
import { mountRoller } from "./roller/roller.js";
import { showSnippet } from "./roller/share.js";

const roller = mountRoller({ record: ownRoom(new Bookmarked("room")) });
roller.watch(() => [roller.state.setup], showSnippet);
roller.watch(
  () => [roller.undecided],
  (undecided) => show(byId("embedding"), window.top === window && !undecided),
);
