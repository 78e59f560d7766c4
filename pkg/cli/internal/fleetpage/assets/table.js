// The table of tenants, and its order.

import { fill, h } from "./dom.js";
import { isNarrowed, matching } from "./filter.js";
import { gauge, keyOf, nameOf, natural, none, number, phasePill, relative, size, until, urgency, versionOf } from "./parts.js";

/** @import {Choices} from "./choices.js" */
/** @import {Child} from "./dom.js" */
/** @import {Fleet, Tenant} from "./types.js" */

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {(tenant: Tenant) => Child[]} cell
 * @property {(tenant: Tenant) => string | number | undefined} value Tenants without one come last, in either order.
 * @property {boolean} [descending] Whether the first click puts the largest first.
 * @property {boolean} [optional] Whether it is left out while no tenant has a value.
 */

/** How many rows are drawn at first, and added on request. It keeps a frame short whatever the fleet's size. */
export const pageSize = 50;

const age = (/** @type {?string | undefined} */ time) => (time ? -Date.parse(time) : undefined);

/** @type {Column[]} */
const columns = [
  {
    title: "Tenant", value: keyOf,
    cell: (t) => [h("button.name", { "data-choice": `tenant=${keyOf(t)}` }, ...nameOf(t))],
  },
  { title: "Phase", value: (t) => t.phase || undefined, cell: (t) => [phasePill(t.phase), t.paused && t.phase !== "Paused" && h("span.quiet", {}, " paused")] },
  {
    title: "Attention", value: urgency,
    cell: (t) => [t.concerns ? h(`span.reason.${t.concerns[0].tone}`, {}, t.concerns[0].reason) : none()],
  },
  { title: "Version", value: (t) => t.version || undefined, cell: (t) => [versionOf(t)] },
  {
    title: "Nodes", value: (t) => t.nodes?.total, descending: true,
    cell: ({ nodes, phase }) => {
      if (nodes) return [h(nodes.ready < nodes.total ? "span.reason.warning" : "span", {}, `${nodes.ready}/${nodes.total}`)];
      return [phase === "Sleeping" || phase === "Hibernated" ? none() : h("span.quiet", {}, "unknown")];
    },
  },
  {
    title: "Quota", value: (t) => (t.used !== undefined && t.quota ? t.used / t.quota : undefined), descending: true,
    cell: (t) => (t.used !== undefined && t.quota ? [gauge(t.used, t.quota), size(t.used), h("span.quiet", {}, ` of ${size(t.quota)}`)] : [none()]),
  },
  { title: "Backup", value: (t) => age(t.backup), descending: true, cell: (t) => [relative(t.backup)] },
  {
    title: "Pool", value: (t) => t.pool, optional: true,
    cell: (t) => (t.pool ? [t.pool, h("span.quiet", {}, t.unclaimed ? " unclaimed" : " claimed")] : [none()]),
  },
  { title: "Expires", value: (t) => (t.expires ? Date.parse(t.expires) : undefined), optional: true, cell: (t) => [until(t.expires)] },
  { title: "Age", value: (t) => age(t.created), cell: (t) => [relative(t.created, "")] },
];

/** @param {Choices} choices */
export const sortColumn = (choices) => columns.find((c) => c.title === choices.sort) ?? columns[2];

/**
 * @param {Fleet} fleet
 * @param {Choices} choices
 * @param {number} limit The most rows to draw.
 */
export function drawTable(fleet, choices, limit) {
  const all = [...fleet.tenants.items.values()], column = sortColumn(choices);
  const descending = Boolean(column.descending) !== Boolean(choices.reverse);
  const shown = sorted(matching(all, choices), column, descending);
  const used = columns.filter((c) => !c.optional || all.some((t) => c.value(t) !== undefined));

  fill("count", [isNarrowed(choices) ? `${number(shown.length)} of ${number(all.length)}` : number(all.length)]);
  fill("columns", used.map((c) => h("th", { scope: "col", "aria-sort": c !== column ? "none" : descending ? "descending" : "ascending" },
    h("button", { "data-choice": `sort=${c.title}` }, c.title))));
  fill("rows", shown.slice(0, limit).map((tenant) => h("tr", {}, ...used.map((c) => h("td", { "data-title": c.title }, ...c.cell(tenant))))));
  fill("more", [
    shown.length > limit && h("button.chip", { "data-choice": "more=" }, `Show ${Math.min(pageSize, shown.length - limit)} more of ${number(shown.length - limit)}`),
    shown.length === 0 && h("p.quiet", {}, all.length > 0 ? "No tenant matches." : fleet.tenants.message || nothing(fleet)),
  ]);
}

/** @param {Fleet} fleet */
function nothing({ scope }) {
  if (scope?.viewer) return `There is no tenant that ${scope.viewer} may list.`;
  if (scope?.selector) return `No tenant has the labels ${scope.selector}.`;
  return scope?.namespace ? `Namespace ${scope.namespace} has no tenant. berth dashboard -A shows every namespace.` : "There is no tenant. berth create makes one.";
}

/**
 * @param {Tenant[]} tenants
 * @param {Column} column
 * @param {boolean} descending
 */
function sorted(tenants, column, descending) {
  return tenants.map((tenant) => ({ tenant, key: keyOf(tenant), value: column.value(tenant) })).sort((a, b) => {
    if (a.value === undefined || b.value === undefined) return Number(a.value === undefined) - Number(b.value === undefined) || natural(a.key, b.key);
    const order = typeof a.value === "number" ? a.value - Number(b.value) : natural(a.value, String(b.value));
    return (descending ? -order : order) || natural(a.key, b.key);
  }).map(({ tenant }) => tenant);
}
