// Joins the fleet, the user's choices and the parts of the page.

import { drawAttention } from "./attention.js";
import { load, narrowing, save } from "./choices.js";
import { detail, drawDetail } from "./detail.js";
import { byID, fill } from "./dom.js";
import { drawFilters } from "./filter.js";
import { keepingFocus, placeOf } from "./focus.js";
import { drawOverview } from "./overview.js";
import { drawSession } from "./session.js";
import { follow } from "./stream.js";
import { drawTable, pageSize, sortColumn } from "./table.js";

/** @import {Choices} from "./choices.js" */
/** @import {Place} from "./focus.js" */

const filter = /** @type {HTMLInputElement} */ (byID("filter"));
const namespace = /** @type {HTMLSelectElement} */ (byID("namespace"));
const everything = Object.fromEntries(narrowing.map((name) => [name, ""])), noDetail = { tenant: "", rollout: "" };
const fleet = follow(draw);
let choices = load();
let limit = pageSize;

/** @param {Place} [pressed] */
function draw(pressed) {
  const shown = Boolean(fleet.scope) && fleet.signIn === undefined;
  drawHeader();
  byID("fleet").hidden = !shown;
  if (!shown) detail.close();
  drawSession(fleet.signIn);
  if (!shown) return;
  keepingFocus(() => {
    drawAttention(fleet, choices);
    drawOverview(fleet, choices);
    drawFilters(fleet, choices);
    drawTable(fleet, choices, limit);
  });
  drawDetail(fleet, choices, pressed);
}

function drawHeader() {
  const signedOut = fleet.signIn !== undefined, scope = signedOut ? undefined : fleet.scope, lost = signedOut ? "" : fleet.lost;
  document.body.classList.toggle("stale", Boolean(lost));
  byID("contact").className = `pill ${lost ? "critical" : scope ? "good" : "neutral"}`;
  fill("contact", [lost ? "Out of date" : scope ? "Live" : signedOut ? "Signed out" : "Connecting"]);
  byID("lost").hidden = !lost;
  fill("lost", [lost && `${fleet.current ? `Lost contact at ${new Date(fleet.current).toLocaleString()}` : "No contact"}; trying again. ${lost}`]);
  const where = scope?.viewer ? [`what ${scope.viewer} may list`] : [scope?.server, scope?.namespace ? `namespace ${scope.namespace}` : "all namespaces"];
  fill("scope", [scope && [...where, scope.selector].filter(Boolean).join(" · ")]);
}

/**
 * @param {Partial<Choices>} change
 * @param {{pressed?: Place, typed?: boolean}} [how]
 */
function choose(change, { pressed, typed = false } = {}) {
  if (!("tenant" in change)) limit = pageSize;
  choices = { ...choices, ...change };
  save(choices, typed);
  draw(pressed);
}

/** @param {Element} button It has the attribute data-choice, as name=value. */
function press(button) {
  const [name, value] = (button.getAttribute("data-choice") ?? "").split("=");
  if (name === "more") {
    limit += pageSize;
    draw();
    byID("rows").children[limit - pageSize]?.querySelector("button")?.focus();
  } else if (name === "clear") {
    choose(everything);
    filter.focus();
  } else if (name === "sort") {
    choose({ sort: value, reverse: sortColumn(choices).title === value && !choices.reverse ? "yes" : "" });
  } else if (name === "tenant" || name === "rollout") {
    choose({ ...noDetail, [name]: value }, { pressed: placeOf(button) });
  } else {
    const on = button.getAttribute("aria-pressed") !== "true", aboveTable = !button.closest("#tenants");
    choose(name === "troubled" ? { ...everything, attention: "yes" } : { [name]: on ? value : "" });
    if (on && aboveTable) byID("facets").scrollIntoView({ block: "nearest" });
  }
}

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof Element)) return;
  // A whole row opens its details, unless the click ends a selection of text.
  const row = getSelection()?.isCollapsed === false ? null : target.closest("#rows tr, li.concern");
  const button = target.closest("[data-choice]") ?? row?.querySelector("[data-choice]");
  if (button) press(button);
});

document.addEventListener("keydown", (event) => {
  if (detail.open || byID("fleet").hidden || event.ctrlKey || event.metaKey || event.altKey || !(event.target instanceof Element)) return;
  const row = event.target.closest("#rows tr");
  /** @type {?HTMLElement | undefined} */
  let next;
  if (event.key === "/" && event.target !== filter) next = filter;
  if (event.key === "ArrowDown") next = (event.target === filter ? byID("rows") : row?.nextElementSibling)?.querySelector("button");
  if (event.key === "ArrowUp" && row) next = row.previousElementSibling?.querySelector("button") ?? filter;
  if (next) {
    event.preventDefault();
    next.focus();
  }
});

filter.addEventListener("input", () => choose({ filter: filter.value }, { typed: true }));
namespace.addEventListener("change", () => choose({ namespace: namespace.value }));
byID("close").addEventListener("click", () => choose(noDetail));
// The event "close" comes late, when a frame or a key may have opened the dialog again.
detail.addEventListener("cancel", () => choose(noDetail));
detail.addEventListener("close", () => !detail.open && !byID("fleet").hidden && choose(noDetail));
addEventListener("popstate", () => {
  choices = load();
  draw();
});
