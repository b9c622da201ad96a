import type * as Api from "./api.js";
import type { RerollRequest, Roll, RollRequest, Room, ThrownRoll } from "./api.js";
import type { Report, VerifyOptions } from "./checking.js";

export * from "./api.js";
export * from "./checking.js";
export * from "./dice.js";

/** Where a client keeps the log's key, its pledges, and each room's newest receipt and own commits. A `Map` will do. */
export interface Memory {
  get(name: string): string | null | undefined | Promise<string | null | undefined>;
  set(name: string, value: string): unknown;
  delete(name: string): unknown;
  /** For a memory that drops items by itself: whether it may have dropped this one. */
  forgot?(name: string): boolean | Promise<boolean>;
}

/** A memory in `localStorage`, which outlives the page. It takes at most about two million characters. */
export function storageMemory(storage: {
  getItem(name: string): string | null;
  setItem(name: string, value: string): void;
  removeItem(name: string): void;
  length?: number;
  key?(index: number): string | null;
}): Memory;

export interface ClientOptions {
  /** The log's public key. Without it, the first key that the server shows is remembered. */
  key?: string;
  /** An owner's token, a player's or a site key. */
  token?: string | null;
  memory?: Memory;
  /** The language of a refused notation's message: `da`, `nb` or `en`. A browser's default is its own. */
  language?: string;
  /** For how many seconds a request is tried again. The default is 30. */
  patience?: number;
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
}

export interface CallOptions {
  signal?: AbortSignal;
}

export interface WriteOptions extends CallOptions {
  /** The default is a new random one. */
  idempotencyKey?: string;
}

export interface ReadOptions extends CallOptions {
  /** False checks nothing, and makes a roll in one step. */
  checked?: boolean;
}

export interface RollOptions extends ReadOptions, WriteOptions {
  /** The canonical form that you take the notation to have, where this client cannot read it. */
  canonical?: string;
}

export interface EventOptions extends ReadOptions {
  /** The id of the last event seen, or -1 for all. The default is now. */
  after?: number;
  /** Also `erased`, `closed` and `deleted`. */
  all?: boolean;
  /** Once it has said true, no event is missed. */
  onState?: (live: boolean) => void;
}

/** An open roll that has been checked, and the secret seed for it. It is plain JSON, so it can be saved. */
export interface Pledge {
  roll: Roll;
  seed: string;
}

export interface Ticket extends Pledge {
  url: string;
}

/** The roll that was agreed on: a first throw in `room`, or a reroll of `parent`. */
export interface Agreed extends RollRequest, RerollRequest {
  seed: string;
  room?: string;
  parent?: Roll | string;
  /** All parties' commits in order, if you know them. */
  client_commits?: readonly string[];
}

/** 32 random bytes in hex. Use each seed for one roll only. */
export function newSeed(): string;

export function commitTo(seed: string): Promise<string>;

/** The name of each total's band, as for the dice of `rollDice`. It is undefined for a total in none. */
export function landed(bands: readonly Api.Band[], totals: readonly number[]): (string | undefined)[];

/** With `checked: false`, a roll may be hidden from the token that made it. */
export type Rolled<Options> = Options extends { checked: false } ? Roll : ThrownRoll;

/** Every roll that a client returns has been verified, unless `checked` is false. The lobby is the room `lobby`. */
export class Terning {
  constructor(server: string | URL, options?: ClientOptions);

  /** A client with another token, and the same key and memory. */
  withToken(token: string | null): Terning;

  /** Rolls in two steps with a seed of its own, so that nobody chose the dice. */
  roll<Options extends RollOptions>(
    room: string,
    request: RollRequest,
    options?: Options,
  ): Promise<Rolled<Options>>;
  reroll<Options extends RollOptions>(
    parent: Roll | string,
    request?: RerollRequest,
    options?: Options,
  ): Promise<Rolled<Options>>;
  /** Makes all the rolls, with consecutive numbers, or none. */
  batch(room: string, requests: RollRequest[], options?: ReadOptions & WriteOptions): Promise<Roll[]>;

  /** The first step, with the commits of all who want a say. */
  open(
    room: string,
    request: RollRequest & { client_commits: string[] },
    options?: RollOptions,
  ): Promise<Roll>;
  openReroll(
    parent: Roll | string,
    request: RerollRequest & { client_commits: string[] },
    options?: RollOptions,
  ): Promise<Roll>;
  /** Checks that an open roll is the agreed one and commits to your seed. The seed is not sent. */
  pledge(open: Roll | string, agreed: Agreed, options?: RollOptions): Promise<Pledge>;
  /** Gives up your seed. The dice are thrown when the last party does. */
  sendSeed(pledge: Pledge, options?: CallOptions): Promise<Roll>;
  /** Gives up all the seeds at once, in the order of their commits. The default is the pledge's own. */
  finish(pledge: Pledge, seeds?: string[], options?: CallOptions): Promise<ThrownRoll>;
  /** The pledged roll as it now stands. */
  result(pledge: Pledge, options?: CallOptions): Promise<Roll>;
  /** Ends an open roll for good, so that its `ref` and its parent are free for a roll with new seeds. */
  void(open: Roll | string, options?: ReadOptions & WriteOptions): Promise<Roll>;

  /** Opens a roll that whoever has the link can throw, once and with no token. */
  ticket(room: string, request: RollRequest, options?: RollOptions): Promise<Ticket>;
  throwTicket(
    ticket: string | Pledge | { id: string; seed: string },
    options?: CallOptions,
  ): Promise<ThrownRoll>;

  getRoll(id: string, options?: ReadOptions): Promise<Roll>;
  proof(id: string, options?: ReadOptions): Promise<Api.Proof>;
  reveal(id: string, options?: ReadOptions & WriteOptions): Promise<Roll>;
  /**
   * Verifies a roll that came another way, such as by a webhook, and holds it against the memory.
   * Where its `omitted` is "size", `getRoll` has the dice.
   */
  check(roll: Roll, options?: CallOptions): Promise<Roll>;
  /** Newest first, unless `order` says otherwise. */
  history(room: string, query?: Api.HistoryQuery, options?: ReadOptions): AsyncGenerator<Roll>;
  /** Reconnects by itself, with nothing missed or doubled, until the signal aborts or the server refuses. */
  events(room: string, options?: EventOptions): AsyncGenerator<Api.RoomEvent>;
  /** One page of what has happened in a site's rooms. Give its `cursor` as the next `after`. */
  changes(
    query?: { after?: string; limit?: number },
    options?: ReadOptions,
  ): Promise<{ data: Api.Change[]; has_more: boolean; cursor: string }>;
  exportRoom(room: string, options?: CallOptions): Promise<Response>;
  /**
   * Verifies a room's whole history, which must hold the newest receipt that this client remembers, and says
   * which rolls hold none of this client's seeds.
   */
  verifyRoom(room: string, options?: VerifyOptions): Promise<Report>;
  /** The starts of the commits to this client's own seeds in a room, as `commits` for `verify`. */
  sentCommits(room: string): Promise<{ commits: string[]; forgotten: boolean }>;

  /** The public key that this client checks with. */
  logKey(options?: CallOptions): Promise<string>;
  /** Goes on after a `ContradictionError` with the code `history`. */
  forget(room: string): Promise<void>;
  /** Goes on after one with the code `key`, unless the key was given to the constructor. Receipts stay. */
  forgetKey(): Promise<void>;

  log(options?: CallOptions): Promise<Api.Log>;
  setup(query: Api.SetupRequest & { explain?: string }, options?: CallOptions): Promise<Api.Setup>;
  odds(query: Api.DiceRequest, options?: CallOptions): Promise<Api.Odds>;
  stats(
    room: string,
    query?: Api.StatsQuery & { players?: boolean },
    options?: CallOptions,
  ): Promise<Api.Stats & { players?: string[] }>;
  /** Over all of the site key's rooms. */
  siteStats(query?: Api.StatsQuery, options?: CallOptions): Promise<Api.Stats>;

  createRoom(
    request?: { name?: string; ref?: string; members_only?: boolean },
    options?: WriteOptions,
  ): Promise<Room & { owner_token: string }>;
  getRoom(room: string, options?: CallOptions): Promise<Room & { you: Api.Visitor; has_players?: boolean }>;
  /** A site's rooms, newest first. */
  rooms(query?: { ref?: string; limit?: number }, options?: CallOptions): AsyncGenerator<Room>;
  /** Changes the fields that are given. `members_only` cannot be turned on once a room has had a player or a site. */
  updateRoom(
    room: string,
    changes: { name?: string | null; members_only?: boolean },
    options?: CallOptions,
  ): Promise<Room>;
  closeRoom(room: string, options?: WriteOptions): Promise<Room>;
  deleteRoom(room: string, options?: CallOptions): Promise<void>;
  erase(
    room: string,
    request: { player: string } | { roll: string } | { all_text: true },
    options?: WriteOptions,
  ): Promise<Api.Erasure>;
  /** Erases a name in all of a site key's rooms. Two people may share one, so look with `dry_run` first. */
  eraseEverywhere(
    request: { player: string; dry_run?: boolean },
    options?: WriteOptions,
  ): Promise<{ rooms: (Api.Erasure & { room: string })[] }>;
  /** This client's token stops working. Go on with `withToken`. */
  replaceOwnerToken(room: string, options?: WriteOptions): Promise<{ owner_token: string }>;
  addPlayer(
    room: string,
    request: { name: string; may_set_ref?: boolean },
    options?: WriteOptions,
  ): Promise<Api.Player & { token: string; url: string; name_taken?: boolean }>;
  players(room: string, options?: CallOptions): Promise<Api.Player[]>;
  getPlayer(room: string, id: string, options?: CallOptions): Promise<Api.Player>;
  revokePlayer(room: string, id: string, options?: CallOptions): Promise<void>;
}
