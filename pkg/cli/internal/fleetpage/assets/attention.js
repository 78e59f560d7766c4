// The list of what needs attention.

import { toggle } from "./choices.js";
import { fill, h } from "./dom.js";
import { counter } from "./filter.js";
import { count, natural, nextStep, number, relative, urgency } from "./parts.js";

/** @import {Choices} from "./choices.js" */
/** @import {Concern, Fleet} from "./types.js" */

/**
 * @typedef {object} Entry
 * @property {string} kind Empty for a tenant.
 * @property {string} opens The choice that opens its details, if it has any.
 * @property {string} key
 * @property {Concern[]} concerns
 */

const listedTenants = 6;

/**
 * @param {Fleet} fleet
 * @param {Choices} choices
 */
export function drawAttention(fleet, choices) {
  const tenants = entries("", "tenant", fleet.tenants.items);
  // The fault of a store, a rollout or a pool may be the cause of many tenants', so none is left out, and they win a tie.
  const shared = [
    ...entries("DataStore", "", fleet.stores.items), ...entries("FleetRollout", "rollout", fleet.rollouts.items), ...entries("TenantPool", "", fleet.pools.items),
  ];
  const listed = [...shared, ...tenants.slice(0, listedTenants)].sort((a, b) => urgency(a) - urgency(b));
  const all = [...shared, ...tenants], critical = all.filter((entry) => urgency(entry) === 0).length;

  document.title = `${fleet.lost ? "Out of date · " : all.length > 0 ? `(${all.length}) ` : ""}Berth fleet`;
  fill("attention-summary", [
    critical > 0 && h("span.pill.critical", {}, `${number(critical)} critical`),
    all.length > critical && h("span.pill.warning", {}, count(all.length - critical, "warning")),
    tenants.length > listedTenants && h("button.chip", { "data-choice": "troubled=" }, `List all ${count(tenants.length, "tenant")}`),
  ]);
  const calm = fleet.lost ? h("li.quiet", {}, "Not known while the page is out of date.") : h("li.quiet", {}, h("span.dot.good"), "Nothing needs attention.");
  fill("attention", listed.length > 0 ? listed.map((entry) => line(fleet, entry)) : [calm]);
  fill("reasons", tenants.length > listedTenants ? reasons(fleet, tenants, choices) : []);
}

/**
 * Sums up tenants that are too many to list, so that no kind of fault is out of sight.
 * @param {Fleet} fleet
 * @param {Entry[]} tenants
 * @param {Choices} choices
 */
function reasons(fleet, tenants, choices) {
  const withReason = counter([...fleet.tenants.items.values()], choices, "reason");
  return [...Map.groupBy(tenants.flatMap((entry) => entry.concerns), (concern) => concern.reason)].map(([reason, all]) =>
    h("button.chip", toggle(choices, "reason", reason), h(`span.dot.${all[0].tone}`), `${reason} `, h("b", {}, number(withReason(reason)))));
}

/**
 * @param {string} kind
 * @param {string} opens
 * @param {Map<string, {concerns?: Concern[]}>} items
 * @returns {Entry[]} The most urgent first, and then the newest.
 */
function entries(kind, opens, items) {
  const since = (/** @type {Entry} */ entry) => Date.parse(entry.concerns[0].since ?? "") || 0;
  return [...items].flatMap(([key, { concerns }]) => (concerns ? [{ kind, opens, key, concerns }] : []))
    .sort((a, b) => urgency(a) - urgency(b) || since(b) - since(a) || natural(a.key, b.key));
}

/**
 * The command of a next step is left to the details, where there are any.
 * @param {Fleet} fleet
 * @param {Entry} entry
 */
function line(fleet, entry) {
  const { kind, opens, key, concerns: [first, ...others] } = entry, tone = urgency(entry) === 0 ? "critical" : "warning";
  const name = [kind && h("span.quiet", {}, `${kind} `), key], serves = !kind && fleet.tenants.items.get(key)?.phase.split("Degraded, ")[1];
  return h("li.concern", {},
    h(`span.dot.${tone}`, { role: "img", "aria-label": tone }),
    h("span", {}, opens ? h("button.name", { "data-choice": `${opens}=${key}` }, ...name) : h("span.name", {}, ...name),
      serves && " ", serves && h(`span.pill.${first.tone}`, {}, serves)),
    h(`span.reason.${first.tone}`, {}, first.reason, others.length > 0 && h("span.quiet", {}, `also ${others.map((c) => c.reason).join(", ")}`)),
    h("div.message", {}, h("p", {}, first.message), nextStep(fleet, opens ? { text: first.next.text } : first.next)),
    h("span.quiet.end", {}, relative(first.since, "")));
}
