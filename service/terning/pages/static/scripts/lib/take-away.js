/** The clipboard and downloads. */

import { button, byId, make } from "./dom.js";
import { t } from "./words.js";

/**
 * Copy, and say on the button and to screen readers how it went.
 * @param {string} text
 * @param {HTMLElement} button
 */
export async function copy(text, button) {
  let copied = true;
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    copied = copyBySelection(text, button);
  }
  button.dataset.flash = byId("announcer").textContent = t(copied ? "copy.done" : "copy.failed");
  setTimeout(() => delete button.dataset.flash, 1800);
}

/**
 * Copy through a selected field, since a classroom's server on plain HTTP gets no `navigator.clipboard`.
 * @param {string} text
 * @param {HTMLElement} button
 */
function copyBySelection(text, button) {
  const area = make("textarea", { class: "unseen", readonly: "" }, text);
  button.after(area);
  area.select();
  const copied = document.execCommand("copy");
  area.remove();
  button.focus();
  return copied;
}

/** @param {string} text */
function copyButton(text) {
  const element = button(t("copy"), () => copy(text, element), { class: "button" });
  return element;
}

/**
 * A link that can be selected, and a button that copies it.
 * @param {string} link
 * @param {string} name
 */
export function copyField(link, name) {
  const field = make("input", { readonly: "", value: link, "aria-label": name });
  return make("div", { class: "joined" }, field, copyButton(link));
}

/**
 * @param {Blob} content
 * @param {string} name
 */
export function download(content, name) {
  const href = URL.createObjectURL(content);
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  if (window.top !== window) content.text().then(offerCopy);
}

/**
 * Offer to copy a file's text, since a frame's sandbox may forbid downloads without telling the page.
 * @param {string} text
 */
function offerCopy(text) {
  const close = button(t("close"), () => dialog.close(), { class: "button" });
  const dialog = make(
    "dialog",
    { id: "copy-instead", class: "card", "aria-label": t("download"), closedby: "any" },
    make("p", {}, t("download.framed")),
    make("div", { class: "row answers" }, close, copyButton(text)),
  );
  dialog.onclose = () => dialog.remove();
  document.body.appendChild(dialog).showModal();
}
