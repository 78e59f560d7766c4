// The cards of versions, stores, rollouts, pools and deleted tenants.

import { toggle } from "./choices.js";
import { byID, fill, h } from "./dom.js";
import { counter } from "./filter.js";
import { bar, count, gauge, keyOf, nameOf, natural, number, relative, size, until, urgency } from "./parts.js";
import { rolloutItem } from "./rollout.js";

/** @import {Choices} from "./choices.js" */
/** @import {Deleted, Fleet, Pool, Section, Store, Tenant} from "./types.js" */

const listedComplete = 2;
const listedDeleted = 100;
const fitting = 3;

/**
 * @param {Fleet} fleet
 * @param {Choices} choices
 */
export function drawOverview(fleet, choices) {
  const tenants = [...fleet.tenants.items.values()];
  list("versions", fleet.tenants, versionItems(tenants, choices), "No tenant runs yet.");

  const share = (/** @type {Store} */ store) => (store.size ?? 0) / (store.limit ?? Infinity), inStore = counter(tenants, choices, "store");
  const stores = [...fleet.stores.items.values()].sort((a, b) => share(b) - share(a) || natural(a.name, b.name));
  list("stores", fleet.stores, stores.map((store) => storeItem(store, inStore(store.name), choices)), "There is no DataStore.");

  const rollouts = [...fleet.rollouts.items.values()].sort((a, b) => natural(b.created ?? "", a.created ?? "") || natural(a.name, b.name));
  const listed = [...rollouts.filter((r) => r.phase !== "Complete"), ...rollouts.filter((r) => r.phase === "Complete").slice(0, listedComplete)];
  list("rollouts", fleet.rollouts, listed.map((rollout) => rolloutItem(fleet, rollout)), "There is no FleetRollout.");

  const inNamespace = (/** @type {{namespace: string}} */ object) => !choices.namespace || object.namespace === choices.namespace;
  const pools = [...fleet.pools.items.values()].sort((a, b) => urgency(a) - urgency(b) || natural(keyOf(a), keyOf(b)));
  list("pools", fleet.pools, pools.filter(inNamespace).map((pool) => poolItem(pool, choices)), "This namespace has none.");

  // Those that are erased soonest come first.
  const deleted = [...fleet.deleted.items.values()].filter(inNamespace).sort((a, b) => natural(a.erased ?? "z", b.erased ?? "z") || natural(keyOf(a), keyOf(b)));
  const more = deleted.length > listedDeleted ? [h("li.quiet", {}, "berth get --deleted lists the rest.")] : [];
  list("deleted", fleet.deleted, [...deleted.slice(0, listedDeleted).map(deletedItem), ...more], "This namespace has none.", deleted.length);

  for (const id of /** @type {const} */ (["pools", "deleted"])) {
    byID(id).closest("section")?.toggleAttribute("hidden", fleet[id].items.size === 0 && !fleet[id].message);
  }
}

/**
 * @param {string} id
 * @param {Section<unknown>} section
 * @param {HTMLElement[]} items
 * @param {string} empty What to say if the section is known to have no item.
 * @param {number} [total]
 */
function list(id, section, items, empty, total = items.length) {
  // A long list scrolls, which some systems give no sign of, so its length is shown.
  fill(`${id}-count`, [total > fitting && number(total)]);
  fill(id, items.length > 0 ? items : [h("li.quiet", {}, section.message || empty)]);
}

/**
 * @param {number} shown How many rows the table would have.
 * @param {number} all
 */
const tenantCount = (shown, all) => (shown < all ? `${number(shown)} of ` : "") + count(all, "tenant");

/**
 * @param {Tenant[]} tenants
 * @param {Choices} choices
 */
function versionItems(tenants, choices) {
  const running = counter(tenants, choices, "version");
  return [...Map.groupBy(tenants.filter((t) => t.version), (t) => t.version)].sort(([a], [b]) => natural(b, a)).map(([version, all]) => {
    const moving = all.filter((t) => t.target !== version).length;
    return h("li", {}, h("button.item", toggle(choices, "version", version),
      h("span.name", {}, version),
      h("span.quiet", {}, tenantCount(running(version), all.length), moving > 0 && `, ${number(moving)} to move`),
      bar(tenants.length, [["busy", all.length - moving], ["neutral", moving]])));
  });
}

/**
 * @param {Store} store
 * @param {number} shown
 * @param {Choices} choices
 */
function storeItem(store, shown, choices) {
  const usage = store.size === undefined ? "size unknown" : size(store.size) + (store.limit ? ` of ${size(store.limit)}` : "");
  const facts = [store.inUse && `${size(store.inUse)} in use`, store.kept && `${size(store.kept)} kept for deleted tenants`].filter(Boolean);
  return h("li", {}, h("button.item", toggle(choices, "store", store.name),
    h("span", {}, h("span.name", {}, store.name), h("span.quiet", {}, ` ${tenantCount(shown, store.tenants)}`)),
    h("span.quiet", {}, usage),
    store.size !== undefined && store.limit !== undefined && gauge(store.size, store.limit),
    facts.length > 0 && h("span.quiet.wide", {}, facts.join(" · "))));
}

/**
 * @param {Pool} pool
 * @param {Choices} choices
 */
function poolItem(pool, choices) {
  return h("li", {}, h("button.item", toggle(choices, "pool", keyOf(pool)),
    h("span.name", {}, ...nameOf(pool)),
    h("span.quiet", {}, `${number(pool.ready)} of ${number(pool.size)} ready`),
    bar(Math.max(pool.size, pool.ready), [["good", pool.ready]]),
    h("span.quiet.wide", {}, `${number(pool.claimed)} claimed · ${number(pool.waiting)} waiting · template ${pool.template}`),
    pool.short && h("span.wide", {}, pool.short)));
}

/** @param {Deleted} deleted */
function deletedItem(deleted) {
  const cause = { Replaced: "Replaced by a restore", Retained: "Retained" }[deleted.cause] ?? "Deleted";
  const due = deleted.erased && Date.parse(deleted.erased) < Date.now();
  return h("li.item", {},
    h("span.name", {}, ...nameOf(deleted)),
    h("span.quiet", {}, ...(due ? ["due to be erased"] : deleted.erased ? ["erased ", until(deleted.erased)] : ["kept with no end date"])),
    h("span.quiet.wide", {}, `${cause} `, relative(deleted.since), deleted.size !== undefined && ` · ${size(deleted.size)}`));
}
