/** A verifier's report, in the page's language. */

/** @import { Report } from "../lib/client.js" */

import { make, symbol } from "../lib/dom.js";
import { t } from "../lib/words.js";

/** @typedef {{verdict: Report["verdict"], headline: string, file?: string, details?: Node[]}} Finding */

const LISTED = 10;
/** @type {Report["verdict"][]} */
const WORST_FIRST = ["failed", "not_checked", "verified"];

/**
 * @param {Report} report
 * @param {string[]} alsoProved
 * @returns {Finding}
 */
export function describe(report, alsoProved = []) {
  const { verdict, gaps, rolls, room, throws, seeds, mine, forgotten, voided } = report;
  if (verdict !== "verified") return describeFault(report);
  const has = (/** @type {string} */ code) => gaps.some((gap) => gap.code === code);
  const whole = has("other_histories");
  const twoStep = seeds.one + seeds.several;
  const thrown = seeds.none + twoStep;
  const rerolls = throws.filter((each) => each.throw > 1);
  const proved = [
    ...alsoProved,
    t("check.proved.signed"),
    thrown > 0 && t("check.proved.dice", { count: thrown }),
    twoStep > 0 && t("check.proved.two_step", { count: twoStep }),
    thrown > 0 && t("check.proved.seeds", seeds),
    whole && t("check.proved.chain"),
    whole && rerolls.length > 0 && t("check.proved.held"),
    // In the lobby a roll can be rerolled many times over.
    whole && room !== "lobby" && rerolls.some((each) => each.max_throws) && t("check.proved.limits"),
    whole && !has("open_end") && t("check.proved.closed"),
    !has("inclusion") && t("check.proved.logged"),
    ...throws.slice(0, LISTED).map(placeInTurn),
    throws.length > LISTED && t("check.throw.others"),
  ];
  const refs = new Map(voided.map(({ seq, ref }) => [seq, ref]));
  const unproved = gaps.map(({ code, seqs }) => t(`check.gap.${code}`, { rolls: listed(seqs, refs) }));
  const own = [t("check.mine", { mine, count: thrown }), forgotten && ` ${t("check.mine.forgotten")}`];
  const lists = [list("proved", "shield", proved), list("gaps", "info", unproved)];
  const headline = t("check.verified", { count: rolls });
  const answer = mine !== null && thrown > 0 ? [make("p", { id: "check-mine" }, ...own)] : [];
  return { verdict, headline, details: [...answer, make("div", { class: "claims" }, ...lists)] };
}

/**
 * @param {Pick<Report, "verdict" | "reason" | "code" | "seq">} fault
 * @returns {Finding}
 */
function describeFault({ verdict, reason, code, seq }) {
  const outcome =
    verdict === "failed" && seq ? t("check.failed_at", { seq: String(seq) }) : t(`check.${verdict}`);
  const inEnglish = make("span", { lang: "en" }, reason);
  return {
    verdict,
    headline: `${outcome} ${t(`check.cause.${code}`)}`,
    details: [make("p", { class: "note" }, `${t("check.reason")} `, inEnglish)],
  };
}

/**
 * One finding for several files, which is green only if all of theirs are.
 * @param {Finding[]} findings
 * @returns {Finding}
 */
export function combine(findings) {
  if (findings.length === 1) return findings[0];
  const counts = WORST_FIRST.map((verdict) => findings.filter((each) => each.verdict === verdict).length);
  const [failed, not_checked, verified] = counts;
  const details = findings.map((finding) => {
    const summary = make(
      "summary",
      { class: "check-verdict", "data-verdict": finding.verdict },
      ...headlineOf(finding),
    );
    return make("details", { class: "check-file" }, summary, ...(finding.details ?? []));
  });
  const headline = t("verify.several", { count: findings.length, verified, failed, not_checked });
  return { verdict: WORST_FIRST[counts.findIndex(Boolean)], headline, details };
}

/**
 * The headline after any file's name, which is a stranger's text and must not turn the verdict's words around.
 * @param {Finding} finding
 */
export const headlineOf = ({ file, headline }) => [
  file && make("bdi", { class: "check-name" }, `${file}: `),
  headline,
];

/** @param {Report["throws"][number]} place */
function placeInTurn({ throw: number, max_throws, seqs }) {
  const turn = max_throws ? "limited" : number === 1 ? "first" : "unlimited";
  return t(`check.throw.${turn}`, { number, limit: max_throws ?? 0, rolls: listed(seqs) });
}

/**
 * @param {number[]} seqs
 * @param {Map<number, string | null>} [refs]
 */
function listed(seqs, refs) {
  const names = seqs.slice(0, LISTED).map((seq) => (refs?.get(seq) ? `${seq} (${refs.get(seq)})` : seq));
  const first = t("check.rolls", { count: seqs.length, seqs: names.join(", ") });
  return seqs.length > LISTED ? t("check.and_more", { first, count: seqs.length - LISTED }) : first;
}

/**
 * @param {"proved" | "gaps"} name
 * @param {string} icon
 * @param {(string | false)[]} lines
 */
function list(name, icon, lines) {
  const items = lines.filter(Boolean).map((line) => make("li", {}, symbol(icon), line));
  return make(
    "div",
    {},
    make("h3", {}, t(`check.${name}`)),
    make("ul", { class: `check-${name}` }, ...items),
  );
}
