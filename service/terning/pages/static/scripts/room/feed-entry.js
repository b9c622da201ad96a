/** One roll in a room's history, with what the visitor can do to it, and in brief above the tray. */

/** @import { RecordedRoll } from "../types.js" */
/** @import { Entry, Feed } from "./feed.js" */

import { scoreOf, turnText } from "../dice/round.js";
import { titleOf } from "../dice/shape.js";
import { button, byId, make, symbol } from "../lib/dom.js";
import { pageUrl } from "../lib/page.js";
import { Failure, refusedWith } from "../lib/problems.js";
import { tryOnce } from "../lib/retrying.js";
import { copyField } from "../lib/take-away.js";
import { clock, number, t } from "../lib/words.js";
import { drawInline } from "../roller/die.js";
import { wordsOf } from "../roller/model.js";
import { confirmed } from "./confirm.js";
import { announceErasure } from "./erasures.js";
import { coloured, drawWho, whoRolled } from "./names.js";

/** @param {RecordedRoll} roll */
const drawDice = (roll) =>
  roll.results ? drawInline(roll, roll.results) : make("small", {}, t(`roll.omitted.${roll.omitted}`));

/** @param {RecordedRoll} roll */
function drawResult(roll) {
  const { total } = scoreOf(roll);
  return make("b", { class: "result" }, total !== null ? number(total) : !roll.notation && symbol("hidden"));
}

/** @param {RecordedRoll} roll */
const drawSecrecy = (roll) =>
  roll.hidden && make("span", { class: "pill hidden" }, t(roll.private ? "roll.private" : "roll.hidden"));

/**
 * @param {Entry} entry
 * @param {boolean} hasPlayers
 */
export function drawCard({ roll, failed }, hasPlayers) {
  const { outcome, successes } = scoreOf(roll);
  const words = [outcome ?? successes, roll.label ?? (roll.notation && titleOf(roll)), turnText(roll)];
  const what = make("bdi", { class: "label" }, words.filter(Boolean).join(" · "));
  const dice = failed
    ? make("span", { class: "pill failed" }, t("recent.failed"))
    : roll.notation && drawDice(roll);
  const heading = make("p", {}, ...drawWho(roll, hasPlayers), drawSecrecy(roll), what);
  return coloured(make("li", {}, heading, dice, !failed && drawResult(roll)), roll.player);
}

/**
 * @param {RecordedRoll} roll
 * @param {Feed} feed
 */
function drawActions(roll, feed) {
  const { visit } = feed;
  // Rows move as rolls arrive, so a question says which one was pressed.
  const what = [whoRolled(roll), roll.label, roll.notation && titleOf(roll)].filter(Boolean).join(" · ");
  const named = { seq: roll.seq, what };
  const reveal = async () => {
    const question = t(roll.private ? "room.reveal.confirm_private" : "room.reveal.confirm", named);
    if (!(await confirmed(question, t("room.reveal")))) return;
    const revealed = await visit.ask((client) => client.reveal(roll.id, { checked: false }));
    feed.put(/** @type {RecordedRoll} */ (revealed));
  };
  const cancel = async () => {
    if (!(await confirmed(t("void.confirm", named), t("void.button"), t("void.keep")))) return;
    const voided = await visit
      .ask((client) => client.void(roll.id, { checked: false }))
      .catch((error) => Promise.reject(refusedWith(error, 409) ? new Failure(t("void.too_late")) : error));
    feed.put(/** @type {RecordedRoll} */ (voided));
  };
  const erase = async () => {
    if (!(await confirmed(t("erase.roll.confirm", named), t("erase.button")))) return;
    await visit.ask((client, room) => client.erase(room, { roll: roll.id }));
    announceErasure(roll.room, wordsOf(roll));
    await feed.refresh();
  };
  const action = (/** @type {string} */ key, /** @type {() => Promise<void>} */ run) =>
    button(t(key), () => tryOnce(byId("feed-action-problem"), run));
  const hasText = wordsOf(roll).length > 0;
  const mayCancel = visit.isOwner || (visit.you.role === "player" && roll.by === visit.you.id);
  return [
    roll.status === "open" && mayCancel && action("void.button", cancel),
    roll.hidden && (visit.isOwner || roll.private) && action("room.reveal", reveal),
    visit.isOwner && hasText && action("erase.button", erase),
  ];
}

/**
 * @param {RecordedRoll} roll
 * @param {Feed} feed
 */
export function drawEntry(roll, feed) {
  const { id, seq, label, hidden, notation } = roll;
  const { links } = feed.visit;
  const waiting = roll.status === "open";
  if (!waiting) links.set(id);
  const ticket = feed.visit.isOwner && links.get(id);
  const turn = turnText(roll);
  const score = scoreOf(roll);
  const outcome = score.outcome ?? score.successes;
  const item = make(
    "li",
    { value: String(seq), class: hidden ? "is-hidden" : "" },
    make(
      "div",
      { class: "what" },
      make("p", {}, ...drawWho(roll, feed.visit.hasPlayers), label && make("bdi", { class: "label" }, label)),
      outcome && make("bdi", { class: "outcome" }, outcome),
      ticket ? copyField(ticket, t("ticket.link", { seq })) : drawDice(roll),
      make(
        "p",
        { class: "meta" },
        make("a", { href: pageUrl(`/r/${id}`) }, t("roll.number", { seq })),
        notation && make("code", {}, titleOf(roll)),
        turn && make("span", {}, turn),
        make("time", { datetime: roll.created_at }, clock(roll.created_at)),
        waiting && make("span", { class: "pill waiting" }, t("roll.open")),
        roll.status === "void" && make("span", { class: "pill void" }, t("roll.void")),
        drawSecrecy(roll),
        make("span", { class: "pill failed", hidden: "" }, t("recent.failed")),
        ...drawActions(roll, feed),
      ),
    ),
    drawResult(roll),
  );
  return roll.erased ? item : coloured(item, roll.player);
}
