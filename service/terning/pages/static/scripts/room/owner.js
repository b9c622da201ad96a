/** The game master's own link, the room's name and readers, and its end. */

/** @import { Visit } from "./visit.js" */

import { all, byId, inputById, onSubmit, show } from "../lib/dom.js";
import { Failure, refusedWith } from "../lib/problems.js";
import { tryOnce } from "../lib/retrying.js";
import { Stored } from "../lib/storage.js";
import { t } from "../lib/words.js";
import { confirmed } from "./confirm.js";

/**
 * @param {Visit} visit
 * @param {() => void} onChanged
 */
export function mountOwnerTools(visit, onChanged) {
  const linkSaved = new Stored(`link-saved:${visit.room}`, false);
  for (const id of ["owner-link", "unsaved-link"]) inputById(id).value = visit.ownLink;
  show(byId("save-link"), !linkSaved.get());
  byId("link-saved").addEventListener("click", () => {
    linkSaved.set(true);
    show(byId("save-link"), false);
  });

  /** @param {{name?: string | null, members_only?: boolean}} changes */
  async function update(changes) {
    visit.learn(await visit.ask((client, room) => client.updateRoom(room, changes)));
    onChanged();
  }

  onSubmit("rename", () =>
    tryOnce(byId("owner-problem"), () => update({ name: inputById("new-name").value.trim() || null })),
  );

  /** @type {Record<string, () => Promise<void>>} */
  const actions = {
    open: () => update({ members_only: false }),
    restrict: () =>
      update({ members_only: true }).catch((error) => {
        throw refusedWith(error, 409) ? new Failure(t("owner.restrict.refused")) : error;
      }),
    async replace() {
      linkSaved.set(false);
      await visit.ask(() => visit.replaceToken());
      location.reload();
    },
    async close() {
      await visit.ask((client, room) => client.closeRoom(room));
      visit.closed = true;
      onChanged();
    },
    async delete() {
      await visit.ask((client, room) => client.deleteRoom(room));
      visit.leave();
    },
  };
  for (const button of all("[data-owner]")) {
    const name = String(button.dataset.owner);
    button.addEventListener("click", async () => {
      if (await confirmed(t(`owner.${name}.confirm`, { room: visit.title }), t(`owner.${name}`)))
        await tryOnce(byId("owner-problem"), actions[name]);
    });
  }
  show(byId("manage"), true);
}
