/** A room's page. */

/** @import { Attempt, Outcome, RecordedRoll } from "./types.js" */

import "./lib/every-page.js";
import { canCheck, fetchUnchecked } from "./lib/client.js";
import { all, bringIntoView, byId, fill, inputById, onPress, show } from "./lib/dom.js";
import { follow } from "./lib/live.js";
import { page } from "./lib/page.js";
import { Failure } from "./lib/problems.js";
import { keepTrying, tryOnce } from "./lib/retrying.js";
import { Stored } from "./lib/storage.js";
import { download } from "./lib/take-away.js";
import { t } from "./lib/words.js";
import { dropFromRecent } from "./roller/recent.js";
import { mountRoller } from "./roller/roller.js";
import { goToRefusal } from "./roller/setup-form.js";
import { record } from "./roller/throwing.js";
import { heedErasures } from "./room/erasures.js";
import { Feed } from "./room/feed.js";
import { mountNamedRolls } from "./room/named-rolls.js";
import { mountOwnerTools } from "./room/owner.js";
import { showPlayerLink } from "./room/player-link.js";
import { Players } from "./room/players.js";
import { Stats } from "./room/stats.js";
import { Visit } from "./room/visit.js";

const visit = new Visit(page.room ?? "");
const inLobby = visit.room === "lobby";
const roller = mountRoller({ record: recordHere, onThrown });
const stats = new Stats(visit);
const players = new Players(visit, catchUp);
const feed = new Feed(visit, (roll, before) => {
  roller.learn(roll);
  stats.refreshSoon();
  if (!roll.erased) return;
  dropFromRecent((id) => id === roll.id);
  // The erasure may have been made in another browser.
  if (before?.player) roller.forgetWords([before.player]);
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
    return record(attempt, { client, room, asPlayer: visit.you.role === "player" }, () => {
      // The room's events may tell of the dice before the answer does.
      if (attempt.pledge && !attempt.order.ticket) feed.latest.leaveOut(attempt.pledge.roll.id);
      save();
    });
  });
}

/**
 * @param {Outcome} outcome
 * @param {Attempt} attempt
 */
function onThrown({ order, roll, mark }, { seed }) {
  if (!roll.id || mark === "failed") return;
  if (order.ticket) visit.links.set(roll.id, `${page.publicUrl}/r/${roll.id}#seed=${seed}`);
  else feed.latest.leaveOut(roll.id);
  feed.put(/** @type {RecordedRoll} */ (roll), { redraw: order.ticket });
  if (!order.ticket) return;
  bringIntoView(byId("feed").querySelector(`[value="${roll.seq}"]`));
  // The name and the label were the ticket's, and are not for the game master's own next roll.
  for (const field of /** @type {const} */ (["player", "label"]))
    if (roller.state.draft[field].trim() === order[field]) roller.edit(field, "");
}

/** Who will see the next roll: the end of an `audience.*` key. */
function audience() {
  const { device, secrecy } = roller.state.draft;
  if (device || (secrecy && visit.isOwner)) return "you";
  return secrecy || (inLobby ? "lobby" : visit.membersOnly ? "members" : "all");
}

function showAudience() {
  byId("audience").dataset.audience = audience();
  fill(byId("audience"), t(`audience.${audience()}`));
}

/** Roll hidden stays on for this room. Turning it on reaches other tabs, and turning it off does not. */
function keepSecrecy() {
  const kept = new Stored(`secrecy:${visit.room}:${visit.you.role}`, "");
  const adopt = () => {
    if (kept.get() && kept.get() !== roller.state.draft.secrecy) roller.edit("secrecy", kept.get());
  };
  adopt();
  for (const change of ["storage", "pageshow"]) addEventListener(change, adopt);
  roller.watch(
    () => [roller.state.draft.secrecy],
    (secrecy) => kept.set(secrecy),
  );
}

/** Show the room's name and state, and what the visitor may do in it. */
function showRoom() {
  const { role, name } = visit.you;
  const mayRoll = !visit.closed && (inLobby ? !page.keysRequired : role !== "anyone");
  fill(byId("role"), t(inLobby ? "role.lobby" : `role.${role}`, { name: name ?? "" }));
  fill(byId("room-title"), visit.title);
  document.title = `${visit.title} · Terning`;
  // This is the field's default, so a name that is being typed stays.
  inputById("new-name").defaultValue = visit.name ?? "";
  show(byId("closed"), visit.closed);
  for (const part of all("[data-readers]"))
    show(part, (part.dataset.readers === "members") === visit.membersOnly);
  showAudience();
  show(byId("roller"), mayRoll);
  document.body.classList.toggle("watching", !mayRoll);
  show(byId("player-field"), role !== "player");
  show(byId("hidden-field"), !inLobby);
  show(byId("private-field"), role === "player");
  show(byId("ticket-field"), visit.isOwner);
  show(byId("export-hidden-field"), visit.isOwner);
  show(byId("own-link"), role === "player");
  for (const element of all("#add-player, #invite-text, [data-invite], [data-owner=close]"))
    show(element, visit.isOwner && !visit.closed);
}

/** Read again all that the page shows. */
function catchUp() {
  return Promise.all([feed.refresh().then(refreshTray), stats.refresh(), visit.isOwner && players.refresh()]);
}

/** Read the tray's roll again if it is older than all that the history shows, as in a busy room. */
function refreshTray() {
  const { id, seq = 0 } = roller.state.outcome?.roll ?? {};
  if (!id || feed.has(seq)) return;
  const read = () => visit.ask((client) => client.getRoll(id, { checked: false }));
  return keepTrying(byId("feed-action-problem"), read, (roll) =>
    roller.learn(/** @type {RecordedRoll} */ (roll)),
  );
}

/** @param {{type: string, data: any}} event */
function onEvent({ type, data }) {
  if (type === "roll") feed.put(data);
  else if (type === "closed") checkStanding();
  else if (type === "deleted") visit.leave();
  else if (type === "erased") {
    catchUp();
    checkStanding();
  }
}

/** Read the room again, since it may have been closed or renamed unseen, and an erasure revokes links. */
function checkStanding() {
  const read = () => visit.ask((client, room) => client.getRoom(room));
  keepTrying(byId("room-problem"), read, (state) => {
    visit.learn(state);
    showRoom();
  });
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
  const stubs = !inputById("export-hidden").checked;
  const headers = new Headers(visit.token ? { Authorization: `Bearer ${visit.token}` } : {});
  const route =
    kind === "csv"
      ? `rolls?stubs=${stubs}&format=csv&order=asc&locale=${page.language}`
      : `export?stubs=${stubs}`;
  const answer = await visit.ask((_, room) => fetchUnchecked(`/v1/rooms/${room}/${route}`, { headers }));
  const content = await answer.blob().catch(() => Promise.reject(new Failure(t("problem.outage"))));
  download(content, `terning-room${stubs ? "" : "-with-secrets"}.${kind}`);
}

function start() {
  show(byId("return"), visit.canReturn);
  if (visit.refused && visit.token) fill(byId("refused"), t("room.revoked.other_link"));
  show(byId("refused"), visit.refused && !visit.shutOut);
  document.body.classList.toggle("shut-out", visit.shutOut);
  if (visit.shutOut)
    return fill(byId("shut-out"), t(visit.refused ? "room.shut_out.revoked" : "room.shut_out"));
  // A player's token gives the name, whatever the game master typed in this tab before.
  if (visit.you.role === "player") roller.edit("player", "");
  keepSecrecy();
  mountNamedRolls(roller, visit.room);
  roller.watch(() => [audience()], showAudience);
  showRoom();
  if (visit.refused) bringIntoView(byId("refused"));
  if (visit.isOwner) mountOwnerTools(visit, showRoom);
  catchUp();
  tryOnce(byId("room-problem"), () => visit.ask((client, room) => follow(client, room, onEvent, onState)));
}

for (const button of all("[data-export]")) {
  button.addEventListener("click", () =>
    tryOnce(byId("export-problem"), () => saveExport(String(button.dataset.export))),
  );
}
byId("own-link").addEventListener("click", () =>
  showPlayerLink(visit.room, visit.you.name ?? "", visit.ownLink),
);
onPress(byId("ask"), async () => (await roller.roll({ ticket: true })) || goToRefusal());
canCheck().then((able) => byId("ask").toggleAttribute("disabled", !able));
byId("return").addEventListener("click", () => visit.returnToOwner());
// Pasting a player's link into this tab changes only the fragment, which loads nothing by itself.
addEventListener("hashchange", () => location.hash.startsWith("#token=") && location.reload());
heedErasures(roller, () => visit.room);
keepTrying(byId("room-problem"), () => visit.begin(), start);
