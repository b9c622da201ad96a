/** Roll dice on a Terning server, and check them. `types/terning.d.ts` documents every name. */

export { landed } from "./bands.js";
export { Terning } from "./client/client.js";
export { storageMemory } from "./client/storage.js";
export { marks } from "./dice/marks.js";
export { heldFaces, rollDice } from "./dice/roller.js";
export { commitTo, newSeed } from "./dice/stream.js";
export {
  ApiError,
  CheckError,
  ContradictionError,
  LaterFormatError,
  NotationError,
  TerningError,
  VoidError,
} from "./errors.js";
export { escapeText, line } from "./line.js";
export { canCheck } from "./log/notes.js";
export { verify } from "./verify/verify.js";
