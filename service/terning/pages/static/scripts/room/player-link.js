/** A player's link, to copy or to scan. */

import { fetchUnchecked } from "../lib/client.js";
import { byId, fill, inputById, make } from "../lib/dom.js";
import { t } from "../lib/words.js";

/**
 * @param {string} room
 * @param {string} name
 * @param {string} link
 */
export async function showPlayerLink(room, name, link) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("link-dialog"));
  // A late answer lands in its own element, and so never under the next player's name.
  const place = make("div");
  fill(byId("link-title"), t("players.link", { name }));
  fill(byId("link-qr"), place);
  inputById("player-link").value = link;
  dialog.showModal();
  // Addresses get logged, so the token goes in a header.
  const headers = { Authorization: `Bearer ${link.split("#token=")[1]}` };
  const code = await fetchUnchecked(`/rooms/${room}/qr.svg`, { headers })
    .then((response) => response.text())
    .then(
      (svg) => make("img", { src: `data:image/svg+xml,${encodeURIComponent(svg)}`, alt: t("share.qr") }),
      () => make("p", { class: "note" }, t("share.no_qr")),
    );
  fill(place, code);
}
