// The small pieces that every part of the page uses.

import { h } from "./dom.js";

/** @import {Concern, Fleet, NextStep, Tenant, Tone} from "./types.js" */

/** @type {Map<string, Tone>} The phases of tenants in the order of their buttons, then those of rollouts. */
export const phaseTones = new Map([
  ["Failed", "critical"], ["Degraded, down", "critical"], ["Degraded, may be down", "critical"], ["Degraded, serving", "warning"], ["Pending", "warning"],
  ["Provisioning", "busy"], ["Updating", "busy"], ["Restoring", "busy"], ["Terminating", "busy"],
  ["Ready", "good"], ["Sleeping", "neutral"], ["Hibernated", "neutral"], ["Paused", "neutral"],
  ["Halted", "warning"], ["Progressing", "busy"], ["Soaking", "busy"], ["Waiting", "warning"], ["Complete", "good"],
]);

/** Orders numbers within texts by value, so that v1.9 comes before v1.10. */
export const natural = new Intl.Collator("en", { numeric: true }).compare;

const numbers = new Intl.NumberFormat("en");

/** @param {number} n */
export const number = (n) => numbers.format(n);

/**
 * @param {number} n
 * @param {string} noun
 */
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

/** @param {number} bytes */
export function size(bytes) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

/** @param {number} milliseconds */
export function span(milliseconds) {
  const seconds = Math.max(0, milliseconds / 1000);
  if (seconds < 120) return `${Math.floor(seconds)}s`;
  if (seconds < 7200) return `${Math.floor(seconds / 60)}m`;
  return seconds < 172800 ? `${Math.floor(seconds / 3600)}h` : `${Math.floor(seconds / 86400)}d`;
}

/**
 * Shows how far off a time is. Seconds are left out, as they would redraw their row at every frame.
 * @param {?string | undefined} time
 * @param {string} [past] What follows a time that has passed.
 */
export function relative(time, past = " ago") {
  if (!time) return none();
  const ago = Date.now() - Date.parse(time);
  const distance = Math.abs(ago) < 120000 ? "<2m" : span(Math.abs(ago));
  return h("time", { datetime: time, title: time }, ago < -120000 ? `in ${distance}` : distance + past);
}

/**
 * Shows how long is left. Unlike relative, it does not take a time just ahead for an error of the clock.
 * @param {string | undefined} time
 */
export function until(time) {
  const left = Date.parse(time ?? "") - Date.now();
  return time && left > 0 && left <= 120000 ? h("time", { datetime: time, title: time }, "in <2m") : relative(time);
}

export const none = () => h("span.quiet.none", {}, "–");

/** @param {string} phase */
export const phasePill = (phase) => h(`span.pill.${phaseTones.get(phase) ?? "neutral"}`, {}, phase || "Unknown");

/** @param {{namespace: string, name: string}} object */
export const keyOf = (object) => `${object.namespace}/${object.name}`;

/**
 * A name that may break after its namespace.
 * @param {{namespace: string, name: string}} object
 */
export const nameOf = (object) => [h("span.quiet", {}, `${object.namespace}/`), h("wbr"), object.name];

/**
 * Ranks an object by its worst concern, from 0 for the most urgent.
 * @param {{concerns?: Concern[]}} item
 */
export const urgency = (item) => (!item.concerns ? 2 : item.concerns.some((c) => c.tone === "critical") ? 0 : 1);

/**
 * @param {Fleet} fleet
 * @param {NextStep | undefined} next
 */
export const nextStep = ({ scope }, next) =>
  next && h("p.next", {}, h("b", {}, "Next: "), `${next.text} `, next.command && h("code", {}, next.command + (scope?.flags ?? "")));

/**
 * @param {Fleet} fleet
 * @param {Concern} concern
 */
export const concernNote = (fleet, { tone, reason, message, next }) =>
  h(`div.note.${tone}`, {}, h("p", {}, h("b.reason", {}, reason), ` ${message}`), nextStep(fleet, next));

/** @param {Tenant} tenant */
export const versionOf = (tenant) =>
  h("span", {}, tenant.version, tenant.target !== tenant.version && h("span.quiet", {}, ` →\u00a0${tenant.target}`));

/**
 * A bar. It only repeats figures that stand beside it, so screen readers skip it.
 * @param {number} whole
 * @param {[Tone, number][]} parts
 */
export function bar(whole, parts) {
  return h("span.bar", { "aria-hidden": "true" }, ...parts.filter(([, amount]) => amount > 0).map(([tone, amount]) => {
    const part = h(`span.${tone}`);
    part.style.width = `${Math.min(100, (100 * amount) / whole).toFixed(1)}%`;
    return part;
  }));
}

/**
 * @param {number} used
 * @param {number} limit
 */
export const gauge = (used, limit) => bar(limit, [[used >= limit ? "critical" : used >= 0.8 * limit ? "warning" : "busy", used]]);
