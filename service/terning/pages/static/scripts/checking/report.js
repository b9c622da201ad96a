/** A verifier's report, in the page's language. */

/** @import { Report } from "../lib/client.js" */

import { make, symbol } from "../lib/dom.js";
import { t } from "../lib/words.js";

/** @typedef {{verdict: Report["verdict"], headline: string, details?: Node[]}} Finding */

const LISTED_ROLLS = 10;

/**
 * @param {Report} report
 * @param {string[]} alsoProved
 * @returns {Finding}
 */
export function describe(report, alsoProved = []) {
  const { verdict, gaps, rolls } = report;
  if (verdict !== "verified") return describeFault(report);
  const has = (/** @type {string} */ code) => gaps.some((gap) => gap.code === code);
  const whole = has("other_histories");
  const withoutDice = new Set(
    gaps.flatMap(({ code, seqs }) => (["hidden", "open"].includes(code) ? seqs : [])),
  );
  const thrown = rolls - withoutDice.size;
  const twoStep = thrown - (gaps.find(({ code }) => code === "one_step")?.seqs.length ?? 0);
  const proved = [
    ...alsoProved,
    t("check.proved.signed"),
    thrown > 0 && t("check.proved.dice", { count: thrown }),
    twoStep > 0 && t("check.proved.two_step", { count: twoStep }),
    whole && t("check.proved.chain"),
    whole && !has("open_end") && t("check.proved.closed"),
    !has("inclusion") && t("check.proved.logged"),
  ];
  const unproved = gaps.map(({ code, seqs }) => t(`check.gap.${code}`, { rolls: listed(seqs) }));
  const lists = [list("proved", "shield", proved), list("gaps", "info", unproved)];
  const headline = t("check.verified", { count: rolls });
  return { verdict, headline, details: [make("div", { class: "claims" }, ...lists)] };
}

/**
 * @param {Pick<Report, "verdict" | "reason" | "code" | "seq">} fault
 * @returns {Finding}
 */
export function describeFault({ verdict, reason, code, seq }) {
  const outcome =
    verdict === "failed" && seq ? t("check.failed_at", { seq: String(seq) }) : t(`check.${verdict}`);
  const inEnglish = make("span", { lang: "en" }, reason);
  return {
    verdict,
    headline: `${outcome} ${t(`check.cause.${code}`)}`,
    details: [make("p", { class: "note" }, `${t("check.reason")} `, inEnglish)],
  };
}

/** @param {number[]} seqs */
function listed(seqs) {
  const first = t("check.rolls", { count: seqs.length, seqs: seqs.slice(0, LISTED_ROLLS).join(", ") });
  return seqs.length > LISTED_ROLLS
    ? t("check.and_more", { first, count: seqs.length - LISTED_ROLLS })
    : first;
}

/**
 * @param {"proved" | "gaps"} name
 * @param {string} icon
 * @param {(string | false)[]} lines
 */
function list(name, icon, lines) {
  const items = lines.filter(Boolean).map((line) => make("li", {}, symbol(icon), line));
  return make("div", {}, make("h3", {}, t(`check.${name}`)), make("ul", { id: `check-${name}` }, ...items));
}
