/** What the server tells the scripts about this page, and addresses that respect its path prefix. */

/** @import { RecordedRoll, Setup, Start } from "../types.js" */

import { spellBand } from "../../../client/bands.js";

const LONGEST_QUERY = 7900;

/**
 * @type {{
 *   root: string,
 *   publicUrl: string,
 *   language: string,
 *   languageChosen: boolean,
 *   compact: boolean,
 *   keysRequired: boolean,
 *   texts: Record<string, string>,
 *   ranges: Record<string, {min: number, max: number}>,
 *   limits: {dice: number, faces: number, faceLength: number, bands: number, bandLength: number},
 *   start?: Start,
 *   offline?: boolean,
 *   room?: string,
 *   members_only?: boolean,
 *   roomName?: string | null,
 *   rolls?: Pick<RecordedRoll, "id" | "room" | "seq" | "rounds" | "status" | "hidden" | "erased">[],
 * }}
 */
export const page = JSON.parse(document.getElementById("page")?.textContent ?? "");

/**
 * The address of another page, in the language that the visitor chose.
 * @param {string} path
 */
export function pageUrl(path) {
  const query = [page.languageChosen && `lang=${page.language}`, page.compact && "compact=embed"].filter(
    Boolean,
  );
  return page.root + path + (query.length > 0 ? `?${query.join("&")}` : "");
}

/**
 * A setup as a share link's query, which leaves the defaults out. Equal setups have equal queries.
 * @param {Setup} setup
 */
export function setupQuery({ notation, rounds, max_throws, faces = [], bands = [] }) {
  const query = new URLSearchParams({ notation });
  if (rounds !== 1) query.set("rounds", String(rounds));
  if (max_throws !== null) query.set("max_throws", String(max_throws));
  for (const name of faces) query.append("faces", name);
  for (const band of bands) query.append("bands", spellBand(band));
  return String(query);
}

/**
 * The query, or nothing if a server would refuse an address so long.
 * @param {Setup} setup
 */
export const linkQuery = (setup) => (setupQuery(setup).length <= LONGEST_QUERY ? setupQuery(setup) : "");

/**
 * A secret from the address's fragment. Chat programs hang punctuation on links, which is left off.
 * @param {string} name
 */
export function linkedSecret(name) {
  const linked = new URLSearchParams(location.hash.slice(1)).get(name);
  return linked && (/[\w-]+/.exec(linked)?.[0] ?? "unreadable");
}
