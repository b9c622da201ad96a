import type { Problem, Reading, Result, Roll } from "./api.js";

/** A roll, a proof or an export: as text or UTF-8 bytes, whole or as a stream. A roll may be an object too. */
export type Evidence =
  | string
  | Uint8Array
  | ArrayBuffer
  | Blob
  | Response
  | ReadableStream<Uint8Array>
  | AsyncIterable<Uint8Array | string>
  | Roll;

export type GapCode =
  | "hidden"
  | "unrevealed"
  | "open"
  | "voided"
  | "erased"
  | "text_missing"
  | "results_omitted"
  | "reused_commit"
  | "unlimited_throws"
  | "one_step"
  | "not_mine"
  | "held_dice"
  | "inclusion"
  | "other_tries"
  | "unsigned_fields"
  | "open_end"
  | "restored"
  | "other_histories"
  | "identity";

/** Why a check did not pass. */
export type CheckCode =
  | "unreadable" // It is no evidence from Terning, or not UTF-8.
  | "unrelated" // `since` is about another roll or room, so nothing was compared.
  | "cut_off" // Its end is missing.
  | "format" // A field or a line is not as the format has it.
  | "other_key" // The key did not sign it.
  | "signature" // The signature is not valid.
  | "altered" // A body or a text is not the signed one.
  | "seeds" // A seed is not the one committed to.
  | "dice" // The dice do not follow from the seeds.
  | "shown" // A roll shows something else than its records say.
  | "rules" // What was signed breaks a rule.
  | "turn" // A reroll does not follow from its parent.
  | "chain" // A record is missing or out of place.
  | "seal" // The export does not end where its seal says.
  | "log" // A path does not lead to the checkpoint.
  | "history" // It contradicts what the server signed earlier.
  | "key" // The server has changed its key.
  | "pledge" // The server signed something else than was agreed.
  | "void" // The roll was voided.
  | "withheld" // The roll is hidden from this token.
  | "later_format"
  | "bad_key"
  | "unsupported"; // See `canCheck`.

export interface Report {
  verdict: "verified" | "failed" | "not_checked";
  /** In English. Null when verified. */
  reason: string | null;
  room: string | null;
  rolls: number;
  /** What was not proved, and of which rolls. */
  gaps: { code: GapCode; seqs: number[] }[];
  /** Which throw of its turn each roll was, unless it is withheld. The latest throws come first. */
  throws: { throw: number; max_throws: number | null; seqs: number[] }[];
  /** The finished rolls that are not withheld, by how many client seeds they had. */
  seeds: { none: number; one: number; several: number };
  /** How many of those hold one of `commits`. Null without that option. */
  mine: number | null;
  /** Whether the client has forgotten some of its commits, so that `not_mine` may list too many rolls. */
  forgotten: boolean;
  /** The void rolls. `ref` is null where there is none, or the roll is withheld. */
  voided: { seq: number; ref: string | null }[];
  /** Unless verified: the kind of reason. */
  code?: CheckCode;
  /** The first bad roll, if a roll is at fault. */
  seq?: number;
}

export interface VerifyOptions {
  /** Evidence saved earlier, which this must continue: the same roll, or a part of this export's room. */
  since?: Evidence;
  /** The key that the log had when `since` was saved, if it has changed. */
  sinceKey?: string;
  /** A player's own commits. The gap `not_mine` then lists the finished rolls that hold none of them. */
  commits?: readonly string[];
  /** `read` counts bytes, or the characters of a string. */
  onProgress?: (progress: { rolls: number; read: number }) => void;
  signal?: AbortSignal;
}

/**
 * Checks evidence against the log's public key, with no server. Bad evidence gives a report; only a bad key
 * or commit, an abort or a stream that breaks will throw.
 */
export function verify(evidence: Evidence, options: VerifyOptions & { key: string }): Promise<Report>;

/** False on plain http and in browsers without Ed25519. There, only `checked: false` and `rollDice` work. */
export function canCheck(): Promise<boolean>;

export class TerningError extends Error {}

export class NotationError extends TerningError {
  /** The server's reading, where it has one. To roll that, give it as the option `canonical`. */
  canonical: string | undefined;
}

/** The server refused, or stayed away for longer than the client's `patience`. */
export class ApiError extends TerningError {
  constructor(problem: Problem, options?: { cause?: unknown; retryAfter?: number });
  /** 0 when there was no answer. */
  status: number;
  problem: Problem;
  /** What a refused notation may have meant. */
  readings: Reading[];
  /** Whether trying again later may help. */
  passing: boolean;
  retryAfter: number | undefined;
  /** After a passing failure of a write: goes on with the same idempotency key and seed, so it acts once. */
  resume: (() => Promise<unknown>) | undefined;
}

export class CheckError extends TerningError {
  constructor(code: CheckCode, message: string);
  code: CheckCode;
  seq: number | undefined;
  /** The answer that failed its check. Keep it: it is the evidence. */
  roll: Roll | undefined;
}

export class LaterFormatError extends CheckError {
  constructor(format: string);
}

/** The pledged roll was voided, and `roll` is the checked proof of that. A server with every seed saw the dice. */
export class VoidError extends CheckError {
  constructor(roll: Roll, results: Result[] | null);
  roll: Roll;
  /** The dice that were thrown away, or null if some party's seed is not known. */
  results: Result[] | null;
}

/** The server went back on a receipt (`history`) or changed its key (`key`). */
export class ContradictionError extends CheckError {
  /** After `forget` or `forgetKey`, goes on with the roll that was under way, which may be open already. */
  resume: (() => Promise<unknown>) | undefined;
  constructor(remembered: string, room?: string);
  /** That receipt or key. */
  remembered: string;
  room: string | undefined;
}
