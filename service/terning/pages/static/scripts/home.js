/** The roller page. */

/** @import { Draft, Setup, Thrown } from "./types.js" */

import "./lib/every-page.js";
import { tryParse } from "./dice/shape.js";
import { plainText, terning } from "./lib/client.js";
import { all, byId, fill, show } from "./lib/dom.js";
import { linkQuery, page, pageUrl } from "./lib/page.js";
import { refusedWith } from "./lib/problems.js";
import { keepTrying, tryOnce } from "./lib/retrying.js";
import { Stored, setAddress } from "./lib/storage.js";
import { t } from "./lib/words.js";
import { showComparison } from "./roller/comparison.js";
import { DEFAULT_DICE, linkedTable } from "./roller/draft.js";
import { wordsOf } from "./roller/model.js";
import { OddsPanel } from "./roller/odds-panel.js";
import { ownRoom, secureOwnRoom } from "./roller/own-room.js";
import { dropFromRecent, emptyRecent, remember, showRecent } from "./roller/recent.js";
import { mountRoller } from "./roller/roller.js";
import { showRounds } from "./roller/rounds-panel.js";
import { goToRefusal } from "./roller/setup-form.js";
import { openShareDialog } from "./roller/share.js";
import { confirmed } from "./room/confirm.js";
import { announceErasure, heedErasures } from "./room/erasures.js";
import { privateRoom } from "./room/keyring.js";

const onDevice = new Stored("on-device", false);
/** The room whose rolls have left the list, but not the server. */
const unlisted = new Stored("unlisted", /** @type {string | null} */ (null));
const odds = new OddsPanel();
/** @type {Thrown | undefined} A throw that is yet to be drawn. One that a reload brings back scrolls nothing. */
let fresh;
const roller = mountRoller({
  draft: { device: onDevice.get(), ...(page.offline && linkedFields()) },
  record: ownRoom(privateRoom),
  onThrown(outcome) {
    fresh = outcome.roll;
    remember(outcome);
    unlisted.set(null);
    showOwnRoom();
  },
});
const { state } = roller;
const linked = state.setup;
keepOnDevice();

/** Remember the device's switch. Turning it on reaches other tabs and Back's pages, and turning it off does not. */
function keepOnDevice() {
  const adopt = () => onDevice.get() && !state.draft.device && roller.useDevice(true);
  adopt();
  for (const change of ["storage", "pageshow"]) addEventListener(change, adopt);
  // Only the switch is remembered: dice borrowed during an outage should not outlast the visit.
  byId("on-device").addEventListener("click", () => onDevice.set(state.draft.device));
}

/**
 * The fields that the address asks for. The page that is kept for use offline knows nothing of its link.
 * @returns {Partial<Draft>}
 */
function linkedFields() {
  const query = new URLSearchParams(location.search.replaceAll("+", "%2B"));
  const listed = (/** @type {string} */ name) => new URLSearchParams(location.search).getAll(name);
  const [count, given, modifier] = ["count", "sides", "modifier"].map((name) => Number(query.get(name)));
  const sides = given || listed("faces").filter(Boolean).length;
  const notation =
    query.get("notation") || (sides ? plainText({ count: count || 1, sides, modifier }) : DEFAULT_DICE);
  const dialect = query.get("dialect") ?? "";
  return {
    notation,
    strict: dialect !== "" || tryParse(notation, false)?.canonical !== notation,
    dialect,
    ownCount: notation !== DEFAULT_DICE,
    rounds: query.get("rounds") ?? "1",
    max_throws: query.get("max_throws") ?? "",
    faces: listed("faces").join("\n"),
    bands: linkedTable(listed("bands")),
  };
}

/**
 * Write the setup into the address, so that it can be bookmarked or passed on.
 * @param {Setup} setup
 */
function keepInAddress(setup) {
  // A reload finds a setup that is too long for the address without it.
  const query = linkQuery(setup);
  setAddress(`?${query}${page.languageChosen ? `&lang=${page.language}` : ""}`);
  for (const link of all("a[hreflang]")) link.setAttribute("href", `?${query}&lang=${link.lang}`);
}

function showOwnRoom() {
  const owned = privateRoom.get();
  show(byId("still-kept"), owned?.room === unlisted.get());
  show(byId("own-room"), owned);
  if (owned) byId("own-room").setAttribute("href", pageUrl(`/rooms/${owned.room}`));
}

/** Drop the roll on the table if its words have been erased since, in another tab or before Back. */
async function dropErasedWords() {
  const roll = state.outcome?.roll;
  const id = roll?.id;
  if (!id || wordsOf(roll).length === 0 || state.draft.device || document.hidden) return;
  const gone = await terning.getRoll(id, { checked: false }).then(
    ({ erased }) => erased,
    (error) => refusedWith(error, 410),
  );
  if (!gone) return;
  roller.forgetRoll(id);
  dropFromRecent((other) => other === id);
  showRecent();
}

/** Empty the list. It is only this browser's view of the room, so say what is left, and offer to erase that. */
function emptyList() {
  emptyRecent();
  fill(byId("recent-done"));
  unlisted.set(privateRoom.get()?.room ?? null);
  showOwnRoom();
}

async function eraseOwnWords() {
  const owned = privateRoom.get();
  if (!owned || !(await confirmed(t("recent.erase.confirm"), t("erase.button")))) return;
  await terning.withToken(owned.token).erase(owned.room, { all_text: true });
  announceErasure(owned.room);
  unlisted.set(null);
  showOwnRoom();
  fill(byId("recent-done"), t("recent.erased"));
}

function catchUp() {
  showRecent();
  showOwnRoom();
  dropErasedWords();
}

roller.watch(
  () => [state.setup],
  (setup) => setup !== linked && keepInAddress(setup),
);
roller.watch(
  () => [
    state.setup.notation,
    state.setup.faces?.length,
    state.setup.bands,
    state.draft.device,
    roller.undecided,
  ],
  () => (roller.undecided ? odds.withhold() : odds.show(state.setup, state.draft.device)),
);
roller.watch(
  () => [state.outcome?.roll, state.draft.device],
  (roll, device) => {
    showRounds(roll);
    showComparison(roll, device, roll === fresh);
    fresh = undefined;
    odds.markThrown(roll?.results?.length === 1 ? roll.results[0].total : undefined);
  },
);

byId("share").addEventListener("click", async () => {
  const setup = await roller.settle();
  if (setup) openShareDialog(setup, state.draft.device);
  else goToRefusal();
});
byId("empty-recent").addEventListener("click", emptyList);
byId("erase-own").addEventListener("click", () => tryOnce(byId("recent-problem"), eraseOwnWords));
heedErasures(roller, () => privateRoom.get()?.room);
keepTrying(byId("recent-problem"), () => secureOwnRoom(privateRoom), showOwnRoom);
for (const change of ["storage", "visibilitychange"]) addEventListener(change, catchUp);
catchUp();
// Browsers have service workers only on HTTPS and localhost. Without one, the page just needs its server.
navigator.serviceWorker?.register(`${page.root}/service-worker.js`).catch(() => {});
