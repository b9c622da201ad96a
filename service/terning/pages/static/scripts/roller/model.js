/**
 * All that a roller knows: the draft in its controls, the setup read from that, the throw on the table with its
 * holds, and the requests that await an answer. The next order follows from these alone, and so does everything
 * that the views draw, so what is shown is what is thrown.
 */

/** @import { Attempt, Band, Choice, Draft, Order, Outcome, Setup, Start, Thrown, Voided } from "../types.js" */
/** @import { Reading } from "./reading.js" */

import { written } from "../dice/shape.js";
import { ContradictionError, VoidError } from "../lib/client.js";
import { page, setupQuery } from "../lib/page.js";
import { isPassing, refusedWith, report } from "../lib/problems.js";
import { steadily } from "../lib/steady.js";
import { Bookmarked } from "../lib/storage.js";
import { mentions, t } from "../lib/words.js";
import {
  DEFAULT_DICE,
  edited,
  fieldsOf,
  linkedTable,
  namesOf,
  settled,
  withChoice,
  withExample,
  withNumberedFaces,
  withoutWords,
  withWholeRounds,
} from "./draft.js";
import { readHere, readOnServer } from "./reading.js";
import { newAttempt, throwOnDevice } from "./throwing.js";
import { turnOf } from "./turn.js";

const TYPING_PAUSE_MS = 350;
const SLOW_MS = 4000;
const ASK_AGAIN_MS = 5000;
const MOST_DICE_SAVED_AT_ONCE = 10_000;

/**
 * @typedef {object} State What outlives a reload.
 * @property {Draft} draft
 * @property {Setup} setup The last one that could be read.
 * @property {boolean} standIn Whether that is only the default, while a link's own text waits to be read.
 * @property {Outcome | null} outcome
 * @property {number[]} held
 * @property {boolean} ended Whether the server has refused to go on with this turn.
 * @property {Attempt[]} unanswered
 * @property {Voided | null} [voided] What became of the last throw, if it was cancelled.
 *
 * @typedef {object} Host What a page gives its roller.
 * @property {(attempt: Attempt, save: () => void) => Promise<Outcome>} record
 * @property {(outcome: Outcome, attempt: Attempt) => void} [onThrown]
 * @property {Partial<Draft>} [draft] How the controls start, on a new visit.
 */

/** @param {Order} order */
const wishOf = ({ setup, typed, parent, ...rest }) => JSON.stringify([setupQuery(setup), parent?.id, rest]);

/**
 * The text that an erasure takes from a roll.
 * @param {{player?: string | null, label?: string | null, faces?: string[] | null, bands?: Band[] | null}} roll
 */
export const wordsOf = (roll) => [roll.player ?? "", roll.label ?? "", ...namesOf(roll)].filter(Boolean);

export class Roller {
  /** @type {Reading | null} Null while there is typing that has not been read. */
  reading = null;
  /** Whether the server is still to say what the notation means. */
  asking = false;
  busy = false;
  /** Whether the request under way has waited long for the server. */
  slow = false;
  /** @type {{text: string, outage?: boolean} | null} */
  problem = null;

  /** @type {Bookmarked<State>} */
  #saved = new Bookmarked("roller");
  /** @type {(() => void)[]} */
  #views = [];
  #timer = 0;
  /** @type {Promise<void> | null} */
  #question = null;
  /** Stops waiting for the request under way. */
  #abandon = () => {};

  /** @param {Host} host */
  constructor(host) {
    this.host = host;
    const { setup, meaning, roundedFrom, typed } = /** @type {Start} */ (page.start);
    const saved = this.#saved.get();
    /** @type {State} */
    this.state = saved ?? {
      draft: {
        player: "",
        label: "",
        secrecy: "",
        dialect: "",
        device: false,
        ownCount: setup.notation !== DEFAULT_DICE,
        ...fieldsOf(setup),
        roundedFrom,
        ...(typed && { ...typed, bands: linkedTable(typed.bands) }),
        ...host.draft,
      },
      setup,
      standIn: Boolean(typed || page.offline),
      outcome: null,
      held: [],
      ended: false,
      unanswered: [],
    };
    // A draft that outlived an upgrade may lack fields.
    const draft = { ...fieldsOf(setup), ...this.state.draft };
    if (saved || typed || page.offline)
      this.#take(withNumberedFaces({ ...draft, notation: written(draft.notation) }));
    else this.reading = { setup, meaning, refusals: {} };
  }

  /**
   * Draw now, and again whenever one of the selected values has changed.
   * @template {unknown[]} Values
   * @param {() => [...Values]} select
   * @param {(...values: NoInfer<Values>) => unknown} draw
   */
  watch(select, draw) {
    /** @type {unknown[] | null} */
    let drawn = null;
    const view = () => {
      const values = select();
      if (drawn?.every((value, index) => value === values[index])) return;
      drawn = values;
      draw(...values);
    };
    this.#views.push(view);
    view();
  }

  /** @param {Partial<State>} changes */
  #change(changes = {}) {
    Object.assign(this.state, changes);
    const results = this.state.outcome?.roll.results ?? [];
    const large = results.length * (results[0]?.dice.length ?? 0) > MOST_DICE_SAVED_AT_ONCE;
    this.#saved.setLater(this.state);
    if (!large || this.busy) this.#saved.flush();
    steadily(() => {
      for (const view of this.#views) view();
    });
  }

  // The setup

  /**
   * @param {string} field
   * @param {string} text
   */
  edit(field, text) {
    const draft = edited(this.state.draft, field, text, this.state.setup);
    if (field === "player" || field === "label") this.#change({ draft });
    else this.#take(draft, { typing: field === "notation" });
  }

  /** @param {Setup} example */
  choose(example) {
    this.#take(withExample(this.state.draft, example));
  }

  /** @param {Choice} choice */
  readAs(choice) {
    this.#take(withChoice(this.state.draft, choice));
  }

  /** @param {boolean} device */
  useDevice(device) {
    const { draft, setup } = this.state;
    // The device cannot read every spelling, but it can read what the server made of it.
    const unreadable = device && this.reading?.setup && !readHere(draft).setup;
    this.problem = null;
    if (device) this.#abandon();
    this.#take({ ...draft, device, ...(unreadable && settled(setup.notation, draft.notation)) });
  }

  roundDown() {
    this.#change({ draft: withWholeRounds(this.state.draft) });
  }

  /** The setup that the controls now hold, or nothing if they are refused. */
  async settle() {
    this.roundDown();
    // A refusal may have been an outage, so it is read again too.
    if (!this.reading?.setup) this.reading = null;
    while (!this.reading) await (this.#question ?? this.#read());
    return this.reading.setup;
  }

  /**
   * Take a new draft. The browser's own reading stands until the visitor pauses and the server has been asked.
   * @param {Draft} draft
   */
  #take(draft, { typing = false } = {}) {
    const here = typing ? null : readHere(draft);
    [this.state.draft, this.#question, this.asking] = [draft, null, true];
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(() => this.#read(), TYPING_PAUSE_MS);
    // The server knows more spellings, and which totals cannot come up.
    const unsure = here?.refusals.notation || (here?.refusals.bands && !draft.device);
    this.#accept(unsure ? null : here);
  }

  #read() {
    clearTimeout(this.#timer);
    const { draft } = this.state;
    const question = Promise.resolve(draft.device ? readHere(draft) : readOnServer(draft)).then((reading) => {
      if (question !== this.#question) return;
      [this.#question, this.asking] = [null, false];
      if (reading.outage) this.#timer = window.setTimeout(() => this.#read(), ASK_AGAIN_MS);
      this.#accept(reading);
    });
    this.#question = question;
    return question;
  }

  /** @param {Reading | null} reading */
  #accept(reading) {
    this.reading = reading;
    if (reading?.setup) this.state.standIn = false;
    if (!reading?.setup || this.#isOnTable(reading.setup)) return this.#change();
    this.problem = null;
    this.#change({ setup: reading.setup, outcome: null, held: [] });
  }

  /** @param {Setup} setup */
  #isOnTable(setup) {
    return setupQuery(setup) === setupQuery(this.state.setup);
  }

  /** Whether the notation may mean several things, and none has been chosen. */
  get undecided() {
    const refusal = this.reading?.refusals.notation;
    return this.state.standIn || (typeof refusal === "object" && Boolean(refusal.readings?.length));
  }

  // The turn

  get turn() {
    return turnOf(this.state);
  }

  /** @param {number} position */
  toggle(position) {
    const { holdable, held } = this.turn;
    if (this.busy || position >= holdable) return;
    const others = held.filter((other) => other !== position);
    this.#change({ held: others.length < held.length ? others : [...held, position].sort((a, b) => a - b) });
  }

  clear() {
    if (this.busy) return;
    this.problem = null;
    this.#change({ outcome: null, held: [], voided: null });
  }

  /**
   * Take in a later state of a roll, such as its reveal, if it is the one on the table or is awaited.
   * @param {Thrown} roll
   */
  learn(roll) {
    const { outcome, unanswered } = this.state;
    const voided = roll.status === "void" && unanswered.find(({ pledge }) => pledge?.roll.id === roll.id);
    if (voided) this.#run(() => this.#send(voided));
    if (roll.erased) return this.forgetRoll(roll.id);
    if (!outcome || outcome.roll.id !== roll.id) return;
    if (outcome.roll.hidden && !roll.hidden) {
      // A player's hidden roll was never checked here, so it goes on to the history alone.
      if (outcome.mark === "hidden") return this.clear();
      this.#change({ outcome: { ...outcome, roll: { ...roll, results: outcome.roll.results } } });
    }
  }

  /**
   * Take an erased or deleted roll off the table, and its words out of the controls.
   * @param {Thrown["id"]} id
   */
  forgetRoll(id) {
    const { outcome, voided } = this.state;
    if (voided?.roll.id === id) this.#change({ voided: null });
    if (!outcome || outcome.roll.id !== id) return;
    this.#change({ outcome: null, held: [] });
    this.forgetWords(wordsOf(outcome.roll));
  }

  /**
   * Take erased words out of all that would write them back: the controls, the turn and unanswered throws.
   * @param {string[]} words
   */
  forgetWords(words) {
    const { draft, setup, outcome, unanswered, voided } = this.state;
    const isClean = (/** @type {Order} */ { player, label, typed, setup }) =>
      ![player, label, typed.notation, ...namesOf(setup)].some((text) => mentions(text, words));
    if (outcome && !isClean(outcome.order)) this.#change({ outcome: null, held: [] });
    if (voided && wordsOf(voided.roll).some((text) => mentions(text, words))) this.state.voided = null;
    this.state.unanswered = unanswered.filter(({ order }) => isClean(order));
    this.#take(withoutWords(draft, words, setup));
    this.#saved.flush();
  }

  // The request

  /**
   * Throw the dice or, for a ticket, only order them.
   * @returns {Promise<boolean>} False when the controls are refused.
   */
  async roll({ ticket = false } = {}) {
    let refused = false;
    await this.#run(async () => {
      const setup = await this.#unlessAbandoned(this.settle());
      // Text that only the server can read is not at fault when there is no server.
      if (setup === undefined && this.reading?.outage)
        this.problem = { text: t("problem.outage"), outage: true };
      else refused = setup === undefined;
      if (!setup) return;
      const order = ticket ? { ...this.turn.order, parent: null, hold: [], ticket } : this.turn.order;
      const { unanswered, draft } = this.state;
      if (draft.device && !ticket) return this.#send(newAttempt(order), { device: true });
      await this.#send(
        unanswered.find((other) => wishOf(other.order) === wishOf(order)) ?? newAttempt(order),
      );
    });
    return !refused;
  }

  /** The throw that a lost connection left unfinished. One that the server is known to have goes first. */
  get waiting() {
    const { unanswered } = this.state;
    return this.busy ? undefined : (unanswered.findLast(({ pledge }) => pledge) ?? unanswered.at(-1));
  }

  /**
   * Finish or cancel an unanswered throw, whatever the controls have come to hold.
   * @param {Attempt} attempt
   */
  resolve(attempt, { cancel = false } = {}) {
    return this.#run(async () => {
      if (!this.state.unanswered.includes(attempt)) return;
      const { setup, ticket } = attempt.order;
      if (!ticket && !this.#isOnTable(setup)) this.choose(setup);
      await this.#send(attempt, { cancel });
    });
  }

  /**
   * Make a request, unless one is under way.
   * @param {() => Promise<void>} request
   */
  async #run(request) {
    if (this.busy) return;
    [this.busy, this.problem, this.state.voided] = [true, null, null];
    const timer = setTimeout(() => {
      this.slow = !this.state.draft.device;
      this.#change();
    }, SLOW_MS);
    try {
      await request();
    } finally {
      clearTimeout(timer);
      [this.busy, this.slow] = [false, false];
      this.#change();
      this.#saved.flush();
    }
  }

  /** @param {Attempt} attempt */
  async #send(attempt, { device = false, cancel = false } = {}) {
    const { order } = attempt;
    const others = this.state.unanswered.filter((other) => other !== attempt);
    attempt.cancel = cancel;
    if (!device) this.#change({ unanswered: [...others, attempt] });
    try {
      const outcome = await (device
        ? throwOnDevice(order)
        : this.#unlessAbandoned(this.host.record(attempt, () => this.#change())));
      if (!outcome) return;
      // A roll that is known to be open waits until it is finished or cancelled.
      this.state.unanswered = this.state.unanswered.filter((other) => other !== attempt && other.pledge);
      this.problem = cancel ? { text: t("void.too_late") } : null;
      this.host.onThrown?.(outcome, attempt);
      // The visitor may have chosen other dice meanwhile.
      if (!order.ticket && this.#isOnTable(order.setup))
        this.#change({ outcome, held: order.hold, ended: false });
    } catch (error) {
      if (error instanceof VoidError) {
        this.problem = null;
        const voided = { roll: /** @type {Thrown} */ (error.roll), results: error.results };
        return this.#change({ unanswered: others, voided });
      }
      this.problem = { text: report(error), outage: isPassing(error) && !cancel };
      if (isPassing(error) || error instanceof ContradictionError) return;
      this.state.unanswered = others;
      if (order.parent && !cancel && !refusedWith(error, 422))
        this.#giveUp(order.parent, refusedWith(error, 409));
    }
  }

  /**
   * The answer, or null if the visitor has tired of waiting and taken the device's dice.
   * @template T
   * @param {Promise<T>} answer
   * @returns {Promise<T | null>}
   */
  #unlessAbandoned(answer) {
    const abandoned = new Promise((resolve) => {
      this.#abandon = () => resolve(null);
    });
    return Promise.race([answer, abandoned]);
  }

  /**
   * End the turn after a refused reroll. But if the throw's one successor is an earlier try whose answer was
   * lost, show its holds and let the visitor finish it.
   * @param {Thrown} parent
   * @param {boolean} hasSuccessor
   */
  #giveUp(parent, hasSuccessor) {
    const earlier =
      hasSuccessor && this.state.unanswered.findLast(({ order }) => order.parent?.id === parent.id);
    if (!earlier) return this.#change({ ended: true });
    this.problem = { text: t("problem.earlier_holds") };
    this.#change({ held: earlier.order.hold, draft: { ...this.state.draft, label: earlier.order.label } });
  }
}
