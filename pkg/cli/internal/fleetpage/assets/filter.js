// Which tenants the choices leave, and the controls above the table that make those choices.

import { narrowing, toggle } from "./choices.js";
import { byID, fill, h } from "./dom.js";
import { keyOf, natural, number, phaseTones } from "./parts.js";

/** @import {Choices} from "./choices.js" */
/** @import {Fleet, Tenant} from "./types.js" */
/** @typedef {typeof narrowing[number]} Narrowing */

/** @type {Record<Narrowing, (tenant: Tenant, value: string) => boolean>} */
const tests = {
  attention: (t) => Boolean(t.concerns),
  namespace: (t, value) => t.namespace === value,
  phase: (t, value) => t.phase === value,
  reason: (t, value) => Boolean(t.concerns?.some((c) => c.reason === value)),
  version: (t, value) => t.version === value,
  store: (t, value) => t.store === value,
  pool: (t, value) => `${t.namespace}/${t.pool}` === value,
  filter: (t, value) => {
    const labels = Object.entries(t.labels ?? {}).map(([name, label]) => `${name}=${label}`), reasons = (t.concerns ?? []).map((c) => c.reason);
    const text = [keyOf(t), t.phase, t.paused ? "paused" : "", t.unclaimed ? "unclaimed" : "", t.version, t.store, ...labels, ...reasons].join(" ").toLowerCase();
    return value.toLowerCase().split(/\s+/).every((word) => text.includes(word));
  },
};

/** @param {Choices} choices */
export const isNarrowed = (choices) => narrowing.some((name) => choices[name]);

/**
 * @param {Tenant[]} tenants
 * @param {Choices} choices
 */
export const matching = (tenants, choices) => narrowing.reduce((left, name) => (choices[name] ? left.filter((t) => tests[name](t, choices[name])) : left), tenants);

/**
 * Returns a function that counts the rows that a value of one choice would leave, with the other choices as they are.
 * @param {Tenant[]} tenants
 * @param {Choices} choices
 * @param {Narrowing} name
 */
export function counter(tenants, choices, name) {
  const left = matching(tenants, { ...choices, [name]: "" });
  return (/** @type {string} */ value) => left.filter((t) => tests[name](t, value)).length;
}

/**
 * A choice that is on keeps its control when no tenant fits it any more, so that it can be turned off.
 * @param {Fleet} fleet
 * @param {Choices} choices
 */
export function drawFilters(fleet, choices) {
  const tenants = [...fleet.tenants.items.values()];
  const phases = new Set([...tenants.map((t) => t.phase), choices.phase]), inPhase = counter(tenants, choices, "phase");
  const named = /** @type {const} */ ([["reason", "Reason"], ["version", "Version"], ["store", "Store"], ["pool", "Pool"]]);
  fill("facets", [
    (choices.attention || tenants.some((t) => t.concerns)) &&
      h("button.chip", toggle(choices, "attention", "yes"), "Needs attention ", h("b", {}, number(counter(tenants, choices, "attention")("yes")))),
    ...[...phaseTones].filter(([phase]) => phases.has(phase)).map(([phase, tone]) =>
      h("button.chip", toggle(choices, "phase", phase), h(`span.dot.${tone}`), `${phase} `, h("b", {}, number(inPhase(phase))))),
    ...named.map(([name, title]) => choices[name] && h("button.chip", toggle(choices, name, choices[name]), `${title} ${choices[name]}`)),
    isNarrowed(choices) && h("button.name", { "data-choice": "clear=" }, "Clear"),
  ]);

  const namespaces = [...new Set([...tenants.map((t) => t.namespace), choices.namespace])].filter(Boolean).sort(natural);
  const inNamespace = counter(tenants, choices, "namespace");
  fill("namespace", [
    h("option", { value: "" }, "All namespaces"),
    ...namespaces.map((name) => h("option", { value: name }, `${name} (${number(inNamespace(name))})`)),
  ]);
  for (const name of /** @type {const} */ (["namespace", "filter"])) {
    const control = /** @type {HTMLInputElement | HTMLSelectElement} */ (byID(name));
    if (control.value !== choices[name]) control.value = choices[name];
  }
}
