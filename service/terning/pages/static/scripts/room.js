/** A room's page. */

/** @import { Attempt, Outcome, RecordedRoll } from "./types.js" */

import "./lib/every-page.js";
import { canCheck, fetchUnchecked } from "./lib/client.js";
import { all, bringIntoView, byId, fill, inputById, show } from "./lib/dom.js";
import { follow } from "./lib/live.js";
import { page } from "./lib/page.js";
import { Failure } from "./lib/problems.js";
import { keepTrying, tryOnce } from "./lib/retrying.js";
import { download } from "./lib/take-away.js";
import { t } from "./lib/words.js";
import { dropFromRecent } from "./roller/recent.js";
import { mountRoller } from "./roller/roller.js";
import { goToRefusal } from "./roller/setup-form.js";
import { record } from "./roller/throwing.js";
import { Feed } from "./room/feed.js";
import { mountOwnerTools } from "./room/owner.js";
import { Players } from "./room/players.js";
import { Stats } from "./room/stats.js";
import { Visit } from "./room/visit.js";

const visit = new Visit(page.room ?? "");
const inLobby = visit.room === "lobby";
const roller = mountRoller({ record: recordHere, onThrown });
const stats = new Stats(visit);
const players = new Players(visit, catchUp);
const feed = new Feed(visit, (roll) => {
  roller.learn(roll);
  stats.refreshSoon();
  if (roll.erased) dropFromRecent((id) => id === roll.id);
});

/**
 * @param {Attempt} attempt
 * @param {() => void} save
 */
function recordHere(attempt, save) {
  return visit.ask(async (client, room) => {
    const { parent } = attempt.order;
    // A reroll is as secret as the throw before, which may just have been revealed from elsewhere.
    if (parent?.hidden && !attempt.pledge) {
      const current = /** @type {RecordedRoll} */ (
        await client.getRoll(String(parent.id), { checked: false })
      );
      feed.put(current);
      if (!current.hidden) throw new Failure(t("turn.other_secrecy"));
    }
    return record(attempt, { client, room, asPlayer: visit.you.role === "player" }, save);
  });
}

/**
 * @param {Outcome} outcome
 * @param {Attempt} attempt
 */
function onThrown({ order, roll, mark }, { seed }) {
  if (!roll.id || mark === "failed") return;
  if (order.ticket) visit.links.set(roll.id, `${page.publicUrl}/r/${roll.id}#seed=${seed}`);
  feed.put(/** @type {RecordedRoll} */ (roll), { redraw: order.ticket });
  if (order.ticket) bringIntoView(byId("feed").querySelector(`[value="${roll.seq}"]`));
}

function showRole() {
  const { role, name } = visit.you;
  const mayRoll = !visit.closed && (inLobby ? !page.keysRequired : role !== "anyone");
  fill(byId("role"), t(inLobby ? "role.lobby" : `role.${role}`, { name: name ?? "" }));
  show(byId("closed"), visit.closed);
  show(byId("return"), visit.canReturn);
  show(byId("roller"), mayRoll);
  document.body.classList.toggle("watching", !mayRoll);
  show(byId("player-field"), role !== "player");
  show(byId("hidden-field"), !inLobby);
  show(byId("private-field"), role === "player");
  show(byId("ticket-field"), visit.isOwner);
  show(byId("export-hidden-field"), visit.isOwner);
  for (const element of all("#add-player, [data-owner=close]")) show(element, !visit.closed);
}

function onClosed() {
  visit.closed = true;
  showRole();
}

/** Read again all that the page shows. */
function catchUp() {
  return Promise.all([feed.refresh(), stats.refresh(), visit.isOwner && players.refresh()]);
}

/** @param {{type: string, data: any}} event */
function onEvent({ type, data }) {
  if (type === "roll") feed.put(data);
  else if (type === "closed") onClosed();
  else if (type === "deleted") visit.leave();
  else if (type === "erased") {
    catchUp();
    checkStanding();
  }
}

/** The room may have been closed unseen, and an erasure revokes links. */
function checkStanding() {
  const read = () => visit.ask((client, room) => client.getRoom(room));
  keepTrying(byId("room-problem"), read, ({ closed }) => closed && onClosed());
}

/** @param {boolean} live */
function onState(live) {
  byId("live").dataset.live = String(live);
  fill(byId("live"), t(live ? "room.live" : "room.reconnecting"));
  if (!live) return;
  catchUp();
  checkStanding();
}

/** @param {string} kind */
async function saveExport(kind) {
  // Without the token, a file has only the stubs of unrevealed rolls.
  const withSecrets = inputById("export-hidden").checked;
  const headers = new Headers(withSecrets ? { Authorization: `Bearer ${visit.token}` } : {});
  const route = kind === "csv" ? `rolls?format=csv&order=asc&locale=${page.language}` : "export";
  const answer = await visit.ask((_, room) => fetchUnchecked(`/v1/rooms/${room}/${route}`, { headers }));
  const content = await answer.blob().catch(() => Promise.reject(new Failure(t("problem.outage"))));
  download(content, `terning-room${withSecrets ? "-with-secrets" : ""}.${kind}`);
}

function start() {
  // A player's token gives the name, whatever the game master typed in this tab before.
  if (visit.you.role === "player") roller.edit("player", "");
  showRole();
  show(byId("refused"), visit.refused);
  if (visit.refused) bringIntoView(byId("refused"));
  if (visit.isOwner) mountOwnerTools(visit, onClosed);
  catchUp();
  tryOnce(byId("room-problem"), () => visit.ask((client, room) => follow(client, room, onEvent, onState)));
}

for (const button of all("[data-export]")) {
  button.addEventListener("click", () =>
    tryOnce(byId("export-problem"), () => saveExport(String(button.dataset.export))),
  );
}
byId("ask").addEventListener("click", async () => (await roller.roll({ ticket: true })) || goToRefusal());
canCheck().then((able) => byId("ask").toggleAttribute("disabled", !able));
byId("return").addEventListener("click", () => visit.returnToOwner());
// Pasting a player's link into this tab changes only the fragment, which loads nothing by itself.
addEventListener("hashchange", () => location.hash.startsWith("#token=") && location.reload());
keepTrying(byId("room-problem"), () => visit.begin(), start);
