/** @import { CheckCode, Problem, Result, Roll } from "./types/terning.js" */

export class TerningError extends Error {
  name = "TerningError";
}

export class NotationError extends TerningError {
  name = "NotationError";
  /** @type {string | undefined} */
  canonical;
}

export class ApiError extends TerningError {
  name = "ApiError";
  /** @type {(() => Promise<any>) | undefined} */
  resume;

  /**
   * @param {Problem} problem
   * @param {ErrorOptions & {retryAfter?: number}} [options]
   */
  constructor(problem, options = {}) {
    super(problem.detail, options);
    this.problem = problem;
    this.status = problem.status;
    this.readings = problem.errors?.flatMap(({ readings }) => readings ?? []) ?? [];
    this.retryAfter = options.retryAfter;
    this.passing = [0, 408, 429].includes(problem.status) || problem.status >= 500;
  }
}

export class CheckError extends TerningError {
  name = "CheckError";
  /** @type {number | undefined} */
  seq;
  /** @type {Roll | undefined} */
  roll;

  /**
   * @param {CheckCode} code
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

export class LaterFormatError extends CheckError {
  name = "LaterFormatError";

  /** @param {string} format */
  constructor(format) {
    super("later_format", `${format} is a later format than this client reads; upgrade terning-client`);
  }
}

export class VoidError extends CheckError {
  name = "VoidError";

  /**
   * @param {Roll} roll
   * @param {Result[] | null} results
   */
  constructor(roll, results) {
    super("void", `roll ${roll.seq} was voided; its turn can be rolled again, with new seeds`);
    this.roll = roll;
    this.results = results;
  }
}

export class ContradictionError extends CheckError {
  name = "ContradictionError";
  /** @type {(() => Promise<any>) | undefined} */
  resume;

  /**
   * @param {string} remembered The verifier key or, with a room, the receipt that the server went back on.
   * @param {string} [room]
   */
  constructor(remembered, room) {
    super(
      room ? "history" : "key",
      room
        ? `the server contradicts a receipt that it signed earlier in the room ${room}`
        : `the server does not sign with the key ${remembered}. If its operator confirms the key at /v1/log, ` +
            "call forgetKey(), or give the client that one as `key`",
    );
    this.remembered = remembered;
    this.room = room;
  }
}

/**
 * @param {unknown} condition
 * @param {CheckCode} code
 * @param {string} otherwise
 * @returns {asserts condition}
 */
export function ensure(condition, code, otherwise) {
  if (!condition) throw new CheckError(code, otherwise);
}
