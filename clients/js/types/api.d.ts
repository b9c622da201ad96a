/** The API's requests and answers, with its own field names. A server's /docs describes each field. */

/** A name for the totals from `min` to `max`. An open end is left out. */
export interface Band {
  min?: number;
  max?: number;
  name: string;
}

export interface DiceRequest {
  notation?: string;
  sides?: number;
  count?: number;
  modifier?: number;
  dialect?: string | null;
  /** True, the default, refuses text that people mean in different ways. A roll's own `notation` needs false. */
  strict?: boolean;
  /** Each is an object, or text such as `7..9:Partial`. Together they cover every possible total once. */
  bands?: readonly (Band | string)[];
}

export interface SetupRequest extends DiceRequest {
  rounds?: number;
  max_throws?: number | null;
  faces?: readonly string[];
}

export interface RollRequest extends SetupRequest {
  label?: string | null;
  player?: string | null;
  hidden?: boolean;
  private?: boolean;
  ref?: string;
}

export interface RerollRequest {
  /** Positions, from 0, of the dice to keep. */
  hold?: readonly number[];
  label?: string | null;
  ref?: string;
}

export interface HistoryQuery {
  order?: "asc" | "desc";
  after?: number;
  before?: number;
  player?: string;
  ref?: string;
  status?: "open" | "done" | "void";
  /** Only stubs of hidden rolls, whatever the token. */
  stubs?: boolean;
  since?: string | Date;
  until?: string | Date;
  /** How many rolls each request fetches. The iterator goes on to the end. */
  limit?: number;
}

/** One thing that a notation may have meant. It can be sent as it stands. */
export interface Reading {
  notation: string;
  rounds?: number;
}

export interface Notice {
  code: string;
  detail: string;
  position: number | null;
  rewrite: string | null;
  params: Record<string, unknown>;
  readings?: Reading[];
}

export interface Term {
  notation: string;
  sides: number;
}

export interface Result {
  dice: number[];
  per_term: number[];
  dropped: number[];
  changed: { position: number; drawn: number[] }[];
  sum: number;
  total: number;
}

export interface Summary {
  highest: number | null;
  lowest: number | null;
  mean_die: number | null;
  mean_total: number;
}

export interface LogRecord {
  receipt: string;
  body: string | null;
  text: string | null;
}

/** Of a roll that is hidden from you, all that tells of the dice or the label is null. */
export interface Roll {
  id: string;
  room: string;
  seq: number;
  status: "open" | "done" | "void";
  hidden: boolean;
  created_at: string;
  by: string | null;
  /** On a roll that is hidden from you, only the name of a player whose own token made it. */
  player: string | null;
  label: string | null;
  erased: boolean;
  notation: string | null;
  rounds: number | null;
  notices: Notice[] | null;
  terms: Term[] | null;
  results: Result[] | null;
  omitted: "open" | "void" | "hidden" | "size" | null;
  summary: Summary | null;
  parent: string | null;
  held: number[] | null;
  throw: number | null;
  max_throws: number | null;
  url: string;
  share_url: string | null;
  records: LogRecord[];
  ref?: string;
  private?: boolean;
  faces?: string[];
  bands?: Band[];
  /** With `bands` and `results`: the name of each round's band. */
  landed?: string[];
  seeds?: LogRecord[];
  waiting_for?: number[];
}

/** A roll whose dice are thrown, shown and checked. */
export interface ThrownRoll extends Roll {
  status: "done";
  by: string;
  notation: string;
  rounds: number;
  terms: Term[];
  results: Result[];
  summary: Summary;
  held: number[];
  throw: number;
}

export interface Proof extends Roll {
  records: (LogRecord & { path: string[] })[];
  checkpoint: string;
}

export interface Room {
  id: string;
  name: string | null;
  url: string;
  created_at: string;
  last_seq: number;
  /** Whether it takes one of the room's tokens, or its site key, to read it. */
  members_only?: boolean;
  /** Shown only to the owner and the site. */
  ref?: string;
  closed?: boolean;
}

export interface Visitor {
  role: "anyone" | "owner" | "player";
  id: string | null;
  name: string | null;
}

export interface Player {
  id: string;
  name: string | null;
  revoked: boolean;
  may_set_ref?: boolean;
  created_at: string;
}

export interface Erasure {
  rolls: number;
  players: number;
  record: LogRecord | null;
  mentions?: string[];
  /** The ids of the players who have the name in another case. */
  namesakes?: string[];
  /** The room's name holds the erased name. Change it with `updateRoom`. */
  in_room_name?: boolean;
}

export interface Setup {
  notation: string;
  rounds: number;
  max_throws: number | null;
  min: number | null;
  max: number | null;
  terms: Term[];
  notices: Notice[];
  /** Null when it would be too long to open. */
  share_url: string | null;
  faces?: string[];
  bands?: Band[];
  /** The text asks for a hidden roll, as `/gmroll` does. `notation` does not say so. */
  secret?: boolean;
  /** In the language that `explain` named. */
  explanation?: string;
}

export interface Odds {
  notation: string;
  min: number | null;
  max: number | null;
  mean: number;
  mean_exact: string | null;
  stdev: number;
  outcomes: string | null;
  truncated: boolean;
  distribution: { total: number; ways: string | null; probability: number; at_least: number }[];
  notices: Notice[];
  bands?: (Band & { probability: number })[];
}

export interface StatsQuery {
  player?: string;
  /** Only the game master's own dice. */
  unnamed?: boolean;
  since?: string | Date;
  until?: string | Date;
  sides?: number;
}

export interface Stats {
  dice: DieStats[];
  doubles: Doubles[];
}

export interface Doubles {
  sides: number;
  fate?: boolean;
  throws: number;
  count: number;
  expected: number;
  percentile: number;
}

export interface DieStats {
  sides: number;
  fate?: boolean;
  count: number;
  mean: number;
  /** The percentage of fair players who throw a lower sum with as many dice, with half of the ties. */
  percentile: number;
  faces: number[] | null;
  chi_square: { statistic: number; degrees_of_freedom: number; p_value: number } | null;
  verdict: "too_few" | "consistent" | "unusual" | "very_unusual" | null;
}

export interface Log {
  origin: string;
  size: number;
  keys: string[];
  checkpoint: string;
}

/** `id` is the index in the log, and goes into `after` to resume. */
export type RoomEvent = { id: number } & (
  | { type: "roll"; data: Roll }
  | { type: "erased"; data: { seqs: [first: number, last: number][] } }
  | { type: "closed" | "deleted"; data: { last_seq: number } }
);

export type Change = { id: string; timestamp: string } & (
  | { type: "roll.created" | "roll.updated"; room: string; data: Roll }
  | { type: "rolls.erased"; room: string; data: { seqs: [first: number, last: number][] } }
  | { type: "room.closed" | "room.deleted"; room: string; data: { last_seq: number } }
  | { type: "log.restored"; room: null; data: { lost_checkpoint: string | null } }
);

export interface Problem {
  type: string;
  title: string;
  status: number;
  detail: string;
  errors?: (Partial<Notice> & { pointer: string; detail: string })[];
  /** In a 409, the roll or the room that has the `ref` already. */
  roll?: string;
  room?: string;
}
