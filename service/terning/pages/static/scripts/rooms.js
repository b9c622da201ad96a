/** Making a room, and the rooms that this browser belongs to. */

import "./lib/every-page.js";
import { ApiError, terning } from "./lib/client.js";
import { byId, fill, inputById, make, onSubmit, show } from "./lib/dom.js";
import { pageUrl } from "./lib/page.js";
import { refusedWith, report } from "./lib/problems.js";
import { once } from "./lib/retrying.js";
import { t } from "./lib/words.js";
import { forget, forgetRoom, keepName, knownRooms, privateRoom } from "./room/keyring.js";

onSubmit("make-room", async () => {
  const name = inputById("room-name").value.trim() || undefined;
  const members_only = inputById("members-only").checked;
  const client = terning.withToken(inputById("site-key").value.trim() || null);
  try {
    const { id, owner_token } = await once(`room ${members_only} ${name}`, (options) =>
      client.createRoom({ name, members_only }, options),
    );
    location.assign(`${pageUrl(`/rooms/${id}`)}#token=${owner_token}`);
  } catch (error) {
    fill(byId("make-problem"), refusedWith(error, 401) ? t("rooms.bad_key") : report(error));
  }
});

/**
 * @param {string} room
 * @param {string} name
 * @param {string} role
 */
function drawRoom(room, name, role) {
  const link = make("a", { href: pageUrl(`/rooms/${room}`) }, make("bdi", {}, name));
  return make("li", {}, link, make("span", { class: "pill" }, t(`rooms.as_${role}`)));
}

function showReaders() {
  fill(byId("readers"), t(inputById("members-only").checked ? "rooms.readers.members" : "rooms.readers.all"));
}

byId("members-only").addEventListener("change", showReaders);

function showRooms() {
  const own = privateRoom.get();
  const rooms = knownRooms().map(({ room, name, role }) => drawRoom(room, name ?? t("room.unnamed"), role));
  if (own) rooms.push(drawRoom(own.room, t("rooms.private"), "owner"));
  fill(byId("rooms"), ...rooms);
  show(byId("rooms-empty"), rooms.length === 0);
}

/**
 * Bring a kept room up to date. It may have been renamed, erased or deleted since this browser was last in it.
 * @param {{room: string, token: string, role?: string}} kept
 */
async function lookUp({ room, token, role }) {
  try {
    keepName(room, (await terning.withToken(token).getRoom(room)).name);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    if (error.status === 410) forgetRoom(room);
    // A game master's old token may still fetch a replacement whose answer was lost.
    else if (error.status === 401 && role === "player") forget(token);
    else if (error.status === 401) keepName(room, null);
  }
}

async function refreshRooms() {
  const own = privateRoom.get();
  const before = JSON.stringify([own, knownRooms()]);
  showRooms();
  await Promise.all([...knownRooms(), ...(own ? [own] : [])].map(lookUp));
  if (JSON.stringify([privateRoom.get(), knownRooms()]) !== before) showRooms();
}

addEventListener("visibilitychange", () => document.hidden || refreshRooms());
refreshRooms();
