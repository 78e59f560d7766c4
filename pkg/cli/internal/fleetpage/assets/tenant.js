// One tenant's facts, conditions and timeline.

import { h } from "./dom.js";
import { bar, concernNote, gauge, none, relative, size, span, until, versionOf } from "./parts.js";

/** @import {Child} from "./dom.js" */
/** @import {Condition, Fleet, Tenant, Tone} from "./types.js" */
/** @typedef {{time: string, tone: Tone, title: string, note?: string}} Moment */

/**
 * @param {Fleet} fleet
 * @param {Tenant} tenant
 * @returns {Child[]}
 */
export function tenantDetails(fleet, tenant) {
  const rank = (/** @type {Condition} */ c) => (c.tone === "warning" ? 0 : c.type === "Ready" ? 1 : 2);
  return [
    ...(tenant.concerns ?? []).map((c) => concernNote(fleet, c)),
    tenant.paused && h("p.note.neutral", {}, "This tenant is paused, so Berth does not check it."),
    tenant.activity && h("p.note.neutral", {}, tenant.activity),
    h("dl", {}, ...facts(tenant).flatMap(([term, ...value]) => [h("dt", {}, term), h("dd", {}, ...value)])),
    h("h3", {}, "Timeline"),
    h("ol.timeline", {}, ...timeline(fleet, tenant).map((m) =>
      h("li", {}, h(`span.dot.${m.tone}`), h("span", {}, m.title, m.note && h("span.quiet", {}, ` ${m.note}`)), h("span.quiet.end", {}, relative(m.time))))),
    h("h3", {}, "Conditions"),
    h("ul.conditions", {}, ...(tenant.conditions ?? []).toSorted((a, b) => rank(a) - rank(b)).map(condition)),
  ];
}

/**
 * @param {Tenant} tenant
 * @returns {[string, ...Child[]][]}
 */
function facts(tenant) {
  const { nodes, used, quota } = tenant;
  return [
    ["Version", versionOf(tenant)],
    ["Endpoint", tenant.endpoint || none()],
    ["Control plane", `${tenant.readyPods} of ${tenant.pods} pods ready`],
    nodes
      ? ["Nodes", nodes.total > 0 && bar(nodes.total, [["good", nodes.ready], ["warning", nodes.total - nodes.ready]]), `${nodes.ready} of ${nodes.total} Ready`]
      : ["Nodes", h("span.quiet", {}, "cannot be observed")],
    ["Kubelets", nodes?.versions?.join(", ") || none()],
    ["Store", tenant.store || none()],
    used !== undefined && quota ? ["Quota", gauge(used, quota), `${size(used)} of ${size(quota)}`] : ["Quota", none()],
    ["Template", tenant.template || none()],
    ["Pool", tenant.pool ? `${tenant.pool}, ${tenant.unclaimed ? "unclaimed" : "claimed"}` : none()],
    ["Expires", until(tenant.expires), tenant.expires && h("span.quiet", {}, ` at ${new Date(tenant.expires).toLocaleString()}`)],
    ["Last backup", relative(tenant.backup)],
    ["Certificates end", relative(tenant.certificatesEnd)],
    ["Labels", Object.entries(tenant.labels ?? {}).map(([name, value]) => `${name}=${value}`).join(", ") || none()],
  ];
}

/** @param {Condition} c */
function condition(c) {
  return h("li", {},
    h(`span.dot.${c.tone}`),
    h("span", {}, h("b", {}, c.type), ` ${c.status} `, h("span.quiet", {}, c.reason)),
    h("span.quiet.end", {}, relative(c.lastTransitionTime, "")),
    h("p.message", {}, c.message));
}

/**
 * Merges the tenant's history, its present faults, its last backup and its part in rollouts.
 * @param {Fleet} fleet
 * @param {Tenant} tenant
 * @returns {Moment[]} The newest first.
 */
function timeline(fleet, tenant) {
  /** @type {Moment[]} */
  const moments = (tenant.history ?? []).map((step, i, steps) => {
    const ends = step.type === "Created" || step.type === "Updated", began = steps[i + 1];
    const note = step.superseded ? "superseded" : ends && began ? `after ${span(Date.parse(step.time) - Date.parse(began.time))}` : "";
    return { time: step.time, tone: ends ? "good" : "busy", title: `${step.type} ${step.version ?? ""}`, note };
  });
  for (const { since, tone, reason } of tenant.concerns ?? []) if (since) moments.push({ time: since, tone, title: reason });
  if (tenant.asleep) moments.push({ time: tenant.asleep, tone: "neutral", title: "Went to sleep" });
  if (tenant.backup) moments.push({ time: tenant.backup, tone: "good", title: "Backed up" });
  for (const rollout of fleet.rollouts.items.values()) {
    const part = rollout.tenants?.find((t) => t.namespace === tenant.namespace && t.name === tenant.name);
    if (!part?.started) continue;
    const note = `in wave ${part.wave}, now ${part.state}${part.message ? `: ${part.message}` : ""}`;
    moments.push({ time: part.started, tone: part.state === "Failed" ? "critical" : "busy", title: `Started by rollout ${rollout.name}`, note });
  }
  if (!tenant.history && tenant.created) moments.push({ time: tenant.created, tone: "neutral", title: "Applied" });
  return moments.sort((a, b) => Date.parse(b.time) - Date.parse(a.time));
}
