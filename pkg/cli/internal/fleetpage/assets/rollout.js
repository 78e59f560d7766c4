// One rollout: its line in the card, and its details.

import { h } from "./dom.js";
import { bar, concernNote, keyOf, nameOf, nextStep, number, phasePill, relative } from "./parts.js";

/** @import {Child} from "./dom.js" */
/** @import {Fleet, Member, Rollout, Tone} from "./types.js" */

const listedHolders = 20;
const listedMembers = 200;

/** @type {Record<string, Tone>} */
const stateTones = { Updating: "busy", Soaking: "busy", Done: "good", Failed: "critical" };

/**
 * @param {Fleet} fleet
 * @param {Rollout} rollout
 */
export function rolloutItem(fleet, rollout) {
  const [first, ...others] = rollout.holders ?? [];
  // The list of what needs attention has a concern's whole message, which may not fit here.
  const cause = first && ((rollout.concerns && first.reason) || why(fleet, first));
  return h("li", {}, h("button.item", { "data-choice": `rollout=${rollout.name}` },
    h("span", {}, h("span.name", {}, rollout.name), h("span.quiet", {}, ` ${target(rollout)}`)),
    phasePill(rollout.phase),
    ...progress(rollout),
    first && h("span.wide", {}, `${rollout.phase === "Halted" ? "Halted by" : "Waits for"} `, h("b", {}, keyOf(first)),
      others.length > 0 && ` and ${number(others.length)} more`, `: ${cause}`)));
}

/**
 * @param {Fleet} fleet
 * @param {Rollout} rollout
 * @returns {Child[]}
 */
export function rolloutDetails(fleet, rollout) {
  const { concerns = [], holders = [], tenants = [] } = rollout;
  const members = tenants.toSorted((a, b) => Number(a.state === "Done") - Number(b.state === "Done"));
  const explained = new Set(holders.slice(0, listedHolders).map(keyOf));
  const rest = (/** @type {Member[]} */ all, /** @type {number} */ listed) =>
    all.length > listed && h("p.quiet", {}, `And ${number(all.length - listed)} more, which berth rollout status ${rollout.name} lists.`);
  return [
    ...concerns.map((c) => concernNote(fleet, c)),
    concerns.length === 0 && rollout.message && h("p.note.neutral", {}, rollout.message),
    h("div.item", {}, h("span", {}, `A rollout ${target(rollout)}`), ...progress(rollout)),
    holders.length > 0 && h("h3", {}, "Held by"),
    ...holders.slice(0, listedHolders).map((m) => h(`div.note.holder.${stateTones[m.state] ?? "warning"}`, {},
      h("p", {}, link(fleet, m), " ", h("b.reason", {}, m.reason || m.state), ` ${why(fleet, m)}`), nextStep(fleet, m.next))),
    rest(holders, listedHolders),
    h("h3", {}, "Tenants"),
    h("ul.members", {}, ...members.slice(0, listedMembers).map((m) => h("li", {},
      h(`span.dot.${stateTones[m.state] ?? "neutral"}`),
      h("span", {}, link(fleet, m), ` ${m.state} `, h("span.quiet", {}, `in wave ${m.wave}`)),
      m.started && h("span.quiet.end", {}, relative(m.started)),
      m.message && !explained.has(keyOf(m)) && h("p.message", {}, m.message)))),
    rest(members, listedMembers),
  ];
}

/** @param {Rollout} rollout */
const target = ({ version, template }) => (version ? `to ${version}` : template ? `of template ${template}` : "of components");

/**
 * @param {Rollout} rollout
 * @returns {Child[]}
 */
function progress({ counts, wave }) {
  if (!counts) return [];
  const states = /** @type {const} */ (["updating", "soaking", "failed", "skipped"]).filter((s) => counts[s] > 0).map((s) => `${number(counts[s])} ${s}`);
  return [
    bar(counts.total, [["good", counts.done], ["busy", counts.soaking + counts.updating], ["critical", counts.failed], ["neutral", counts.skipped]]),
    h("span.quiet.wide", {}, [`${number(counts.done)} of ${number(counts.total)} done`, ...states, ...(wave ? [`wave ${wave}`] : [])].join(" · ")),
  ];
}

/**
 * A rollout has no message for a tenant that is only slow, so the tenant's own is used, if the page shows that tenant.
 * @param {Fleet} fleet
 * @param {Member} member
 */
const why = (fleet, member) => member.message || fleet.tenants.items.get(keyOf(member))?.activity || `It is ${member.state.toLowerCase()}.`;

/**
 * @param {Fleet} fleet
 * @param {Member} member
 */
const link = (fleet, member) =>
  fleet.tenants.items.has(keyOf(member)) ? h("button.name", { "data-choice": `tenant=${keyOf(member)}` }, ...nameOf(member)) : h("span.name", {}, ...nameOf(member));
