/** The controls that choose the dice. They hold nothing themselves: each shows the draft, and edits it. */

/** @import { Band, Choice, Draft, Remark, Setup } from "../types.js" */
/** @import { Roller } from "./model.js" */

import { constantOf, reaches, titleOf, written } from "../dice/shape.js";
import { parseCanonical } from "../lib/client.js";
import { all, bringIntoView, button, byId, fill, inputById, make, show } from "../lib/dom.js";
import { explain, t } from "../lib/words.js";
import { PICKS, RULES, tableIn } from "./draft.js";
import { readNumber } from "./numbers.js";

const TYPED = /** @type {const} */ ([
  "notation",
  "dialect",
  "rounds",
  "max_throws",
  "faces",
  "bands",
  "player",
  "label",
]);

/**
 * @param {Roller} roller
 * @param {() => void} onExample
 */
export function mountForm(roller, onExample) {
  for (const field of [...TYPED, ...PICKS]) {
    inputById(field).addEventListener("input", () => roller.edit(field, inputById(field).value));
  }
  inputById("rounds").addEventListener("change", () => roller.roundDown());
  onClicks("#on-device", () => roller.useDevice(!roller.state.draft.device));
  onClicks("[data-secrecy]", ({ secrecy = "" }) =>
    roller.edit("secrecy", roller.state.draft.secrecy === secrecy ? "" : secrecy),
  );
  onClicks("#restore-faces", () => roller.edit("faces", roller.state.draft.formerFaces ?? ""));
  onClicks("[data-sides]", ({ sides = "" }) => roller.edit("sides", sides));
  onClicks("[data-step]", async ({ field = "", step }) => {
    // The step is from what was just typed.
    if (!roller.reading) await roller.settle();
    const { min, max } = RULES[field];
    const shown = readNumber(inputById(field).value, RULES[field]);
    const value = "value" in shown ? shown.value : partsOf(roller.state.setup)[field];
    roller.edit(field, String(Math.min(max, Math.max(min, Number(value) + Number(step)))));
  });
  onClicks("[data-example]", ({ example = "" }) => {
    roller.choose(JSON.parse(example));
    onExample();
  });

  roller.watch(() => [roller.state.draft, roller.state.setup], drawFields);
  roller.watch(
    () => [roller.reading, roller.asking, roller.state.draft.roundedFrom],
    () => drawMessages(roller),
  );
  // What is folded away must not change the roll unseen.
  for (const field of /** @type {const} */ (["player", "label", "faces", "bands", "dialect"]))
    if (roller.state.draft[field]) unfold(byId(field));
}

/**
 * @param {string} selector
 * @param {(data: DOMStringMap) => void} action
 */
function onClicks(selector, action) {
  for (const element of all(selector)) element.addEventListener("click", () => action(element.dataset));
}

/**
 * What the count, sides and modifier fields show.
 * @param {Setup} setup
 * @returns {Record<string, number | "">}
 */
function partsOf({ notation }) {
  const { tree, terms } = parseCanonical(notation);
  const [{ count, sides, fate, custom }] = terms;
  return {
    count: terms.some(({ rolled }) => rolled) ? "" : count,
    sides: fate || custom || terms.length > 1 ? "" : sides,
    modifier: constantOf(tree),
  };
}

/**
 * @param {Draft} draft
 * @param {Setup} setup
 */
function drawFields(draft, setup) {
  const parts = partsOf(setup);
  const texts = {
    ...Object.fromEntries(TYPED.map((field) => [field, draft[field]])),
    ...parts,
    ...(draft.pick && { [draft.pick.field]: draft.pick.text }),
  };
  for (const [field, text] of Object.entries(texts)) {
    // Writing the same text again would move the caret.
    if (inputById(field).value !== String(text)) inputById(field).value = String(text);
  }
  for (const chip of all("[data-sides]"))
    chip.setAttribute("aria-pressed", String(!setup.faces && Number(chip.dataset.sides) === parts.sides));
  for (const box of all("[data-secrecy]")) inputById(box.id).checked = box.dataset.secrecy === draft.secrecy;
  show(byId("restore-faces"), draft.formerFaces && !draft.faces);
  inputById("on-device").checked = draft.device;
  show(byId("device-field"), draft.device || "always" in byId("device-field").dataset);
}

/** @param {Roller} roller */
function drawMessages(roller) {
  const { reading, asking } = roller;
  const { draft, setup } = roller.state;
  byId("meaning").setAttribute("aria-busy", String(asking || !reading));
  if (!reading) return;
  const { meaning, refusals } = reading;
  /** @type {Record<string, (string | Remark)[]>} */
  const notices = {
    rounds: draft.roundedFrom ? [t("field.rounded", { typed: draft.roundedFrom, value: draft.rounds })] : [],
  };
  for (const field of ["notation", "rounds", "max_throws", "faces", "bands", ...PICKS]) {
    const refused = field in refusals;
    const remarks = refused ? [refusals[field]] : (notices[field] ?? []);
    byId(`${field}-message`).className = `message ${refused ? "error" : "notice"}`;
    byId(field).setAttribute("aria-invalid", String(refused));
    // Names that do not fit the dice would otherwise stop the tray from following, with no reason in sight.
    if (refused && (field === "faces" || field === "bands")) unfold(byId(field));
    fill(byId(`${field}-message`), ...remarks.flatMap((remark) => drawRemark(roller, remark)));
  }
  fill(byId("bands-dice"), ...(reading.setup?.bands ? drawTableDice(roller, reading.setup.bands) : []));
  const range = meaning && ` · ${t("setup.range", { min: meaning.min ?? "−∞", max: meaning.max ?? "∞" })}`;
  const echo = [t("setup.read_as"), " ", make("code", {}, written(setup.notation)), range];
  fill(byId("echo"), ...(reading.setup ? echo : []));
  // The last explanation stays, dimmed, so that the fields below do not jump at every step.
  if (!asking) fill(byId("explanation"), meaning?.explanation);
}

/**
 * Which dice a table is rolled with. Where those miss some of its rows, its own are one press away.
 * @param {Roller} roller
 * @param {Band[]} bands
 */
function drawTableDice(roller, bands) {
  const { draft, setup } = roller.state;
  const read = t("field.bands.read", { count: bands.length, notation: written(setup.notation) });
  const missed = bands.filter((band) => !reaches(setup.notation, band)).length;
  if (missed === 0) return [read];
  const { dice } = tableIn(draft);
  const use = (/** @type {string} */ notation) =>
    button(t("field.bands.use", { notation: written(notation) }), () => roller.readAs({ notation }));
  return [
    `${read} ${t("field.bands.missed", { count: missed })} `,
    dice !== setup.notation && dice && use(dice),
  ];
}

/**
 * A message, with a button for each way on that it offers.
 * @param {Roller} roller
 * @param {string | Remark} remark
 */
function drawRemark(roller, remark) {
  if (typeof remark === "string") return [make("p", {}, remark)];
  if (remark.code === "secret_command") return [drawSecrecies()];
  const dialects = /** @type {HTMLOptionElement[]} */ (all("#dialect option")).filter(({ value }) => value);
  /** @param {HTMLOptionElement} option */
  const offerDialect = ({ value, text }) =>
    button(`${t("field.dialect")} ${text}`, () => {
      roller.edit("dialect", value);
      unfold(byId("dialect"));
    });
  return [
    make(
      "p",
      {},
      `${explain(remark)} `,
      ...(remark.code === "needs_dialect" ? dialects.map(offerDialect) : []),
    ),
    ...(remark.readings ?? []).map((choice) => drawChoice(roller, choice)),
  ];
}

/**
 * @param {Roller} roller
 * @param {Choice} choice
 */
function drawChoice(roller, choice) {
  const { notation, rounds, explanation } = choice;
  const label = notation.split(/#(.*)/s)[1]?.trim();
  const words = [
    rounds && t("remark.rounds", { rounds }),
    explanation,
    label && t("remark.label", { label }),
  ];
  const choose = () => {
    roller.readAs(choice);
    inputById("notation").focus();
  };
  const element = button("", choose, { class: "button choice" });
  fill(
    element,
    make("code", {}, titleOf({ notation, rounds: rounds ?? 1 })),
    " ",
    words.filter(Boolean).join(" "),
  );
  return element;
}

/** What to do about a command such as /gmroll: turn on a switch, where this page has one. */
function drawSecrecies() {
  const switches = all("[data-secrecy]").filter((box) => !box.closest("[hidden]"));
  const offer = (/** @type {HTMLElement} */ box) => [
    " ",
    button(byId(`${box.id}-title`).textContent, () => box.click()),
  ];
  return make(
    "p",
    {},
    t(switches.length > 0 ? "remark.secret" : "remark.no_secrets"),
    ...switches.flatMap(offer),
  );
}

/** @param {Element} field */
const unfold = (field) => field.closest("details")?.setAttribute("open", "");

/** Take the visitor to the first refused field and its message, even where they are folded away. */
export function goToRefusal() {
  const [input] = all('[aria-invalid="true"]');
  if (!input) return;
  unfold(input);
  input.focus({ preventScroll: true });
  bringIntoView(input.closest(".field"));
}
