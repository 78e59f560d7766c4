// Keeps a fleet up to date from the command's stream of events.

import { session } from "./session.js";

/** @import {Fleet, Frame} from "./types.js" */

const kinds = /** @type {const} */ (["tenants", "pools", "deleted", "stores", "rollouts"]);
// More than three heartbeats, in milliseconds.
const silence = 7000;
const retry = 2000;

/**
 * @param {() => void} changed Called after each change of the fleet.
 * @returns {Fleet}
 */
export function follow(changed) {
  const section = () => ({ state: /** @type {const} */ ("live"), message: "", items: new Map() });
  /** @type {Fleet} */
  const fleet = {
    tenants: section(), pools: section(), deleted: section(), stores: section(), rollouts: section(), lost: "", current: Number(session.get("current")),
  };

  const connect = async () => {
    let refused = false;
    for await (const frame of frames()) {
      refused = Boolean(frame.refusal);
      apply(fleet, frame);
      changed();
    }
    if (fleet.signIn !== undefined) return;
    if (!refused) {
      const advice = fleet.scope?.server ? " If you started it again, open the new address that it printed." : "";
      fleet.lost = `berth dashboard does not answer.${advice}`;
      changed();
    }
    setTimeout(connect, retry);
  };
  connect();
  return fleet;
}

/**
 * Yields the frames of one connection, until it ends, fails or falls silent. An EventSource could send no token.
 * @returns {AsyncGenerator<Frame>}
 */
async function* frames() {
  const token = session.get("token"), stop = new AbortController();
  let watchdog = setTimeout(() => stop.abort(), silence);
  try {
    const response = await fetch("events", { signal: stop.signal, headers: token ? { Authorization: `Bearer ${token}` } : {} });
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = "", read = await reader?.read(); read?.value !== undefined; read = await reader?.read()) {
      clearTimeout(watchdog);
      watchdog = setTimeout(() => stop.abort(), silence);
      const events = (rest + read.value).split("\n\n");
      rest = events.pop() ?? "";
      for (const event of events) yield JSON.parse(event.slice("data: ".length));
    }
  } catch {
    // A connection that broke, and the error page of a proxy, are both an end without a refusal.
  } finally {
    clearTimeout(watchdog);
    stop.abort();
  }
}

/**
 * @param {Fleet} fleet
 * @param {Frame} frame
 */
function apply(fleet, { scope, sections, lost, refusal }) {
  if (refusal?.status === 401) {
    fleet.signIn = refusal.message;
    return;
  }
  fleet.scope = scope ?? fleet.scope;
  for (const kind of kinds) {
    const section = fleet[kind], delta = sections?.[kind];
    if (scope) section.items.clear();
    if (!delta) continue;
    section.state = delta.state;
    section.message = delta.message ?? "";
    for (const key of delta.gone ?? []) section.items.delete(key);
    for (const [key, item] of Object.entries(delta.put ?? {})) section.items.set(key, item);
  }
  fleet.lost = (refusal ?? lost)?.message ?? "";
  if (!refusal) fleet.current = lost ? Date.parse(lost.since) : Date.now();
  session.set("current", String(fleet.current));
}
