// What the user has chosen to see. It is kept in the address, so that a reload keeps it, and Back undoes it.

/**
 * @typedef {object} Choices Empty means no choice.
 * @property {string} filter Words that a tenant must all have.
 * @property {string} attention Set to show only tenants with a concern.
 * @property {string} namespace
 * @property {string} phase
 * @property {string} reason
 * @property {string} version
 * @property {string} store
 * @property {string} pool As namespace/name.
 * @property {string} sort A column's title.
 * @property {string} reverse Set to turn the column's order round.
 * @property {string} tenant The one whose details are open.
 * @property {string} rollout The same, for a rollout.
 */

/** The choices that narrow the table. */
export const narrowing = /** @type {const} */ (["filter", "attention", "namespace", "phase", "reason", "version", "store", "pool"]);

/** @returns {Choices} */
export function load() {
  const saved = new URLSearchParams(location.hash.slice(1));
  const names = [...narrowing, "sort", "reverse", "tenant", "rollout"];
  return /** @type {Choices} */ (Object.fromEntries(names.map((name) => [name, saved.get(name) ?? ""])));
}

/**
 * Adds an entry to the browser's history. Keys that are typed one after another share one.
 * @param {Choices} choices
 * @param {boolean} typed
 */
export function save(choices, typed) {
  const saved = new URLSearchParams(Object.entries(choices).filter(([, value]) => value)).toString();
  if (saved === location.hash.slice(1)) return;
  history[typed && history.state?.typed ? "replaceState" : "pushState"]({ typed }, "", saved ? `#${saved}` : location.pathname);
}

/**
 * The attributes of a button that turns a choice on and off.
 * @param {Choices} choices
 * @param {keyof Choices} name
 * @param {string} value
 */
export function toggle(choices, name, value) {
  return { "data-choice": `${name}=${value}`, "aria-pressed": String(choices[name] === value) };
}
