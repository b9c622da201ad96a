/** A setup as a link, a QR code and a snippet for other sites. */

/** @import { Setup } from "../types.js" */

import { titleOf } from "../dice/shape.js";
import { button, byId, fill, inputById, make, show } from "../lib/dom.js";
import { linkQuery, page } from "../lib/page.js";
import { t } from "../lib/words.js";

/** @param {Setup} setup */
export function showSnippet(setup) {
  const frame = make("iframe", {
    title: t("embed.title"),
    sandbox: "allow-scripts allow-downloads",
    width: "360",
    height: "660",
  });
  frame.style.cssText = "border: 0; max-width: 100%";
  const query = linkQuery(setup);
  frame.setAttribute("src", `${page.publicUrl}/embed?${query}&lang=${page.language}`);
  inputById("snippet").value = query ? frame.outerHTML : t("share.too_long");
}

/**
 * @param {Setup} setup
 * @param {boolean} device Whether nothing may be sent unasked.
 */
export function openShareDialog(setup, device) {
  const query = linkQuery(setup);
  fill(byId("share-title"), t("share.title", { setup: titleOf(setup) }));
  inputById("share-link").value = `${page.publicUrl}/?${query}`;
  const fetchCode = () => {
    const code = make("img", { src: `${page.root}/assets/qr.svg?${query}`, alt: t("share.qr") });
    code.addEventListener("error", () => fill(byId("qr"), make("p", { class: "note" }, t("share.no_qr"))));
    fill(byId("qr"), code);
  };
  show(byId("share-ways"), query);
  show(byId("share-too-long"), !query);
  if (device || !query) fill(byId("qr"), button(t("share.fetch_qr"), fetchCode));
  else fetchCode();
  showSnippet(setup);
  /** @type {HTMLDialogElement} */ (byId("share-dialog")).showModal();
}
