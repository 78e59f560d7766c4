// The panel with the details of one tenant or rollout.

import { byID, fill, h } from "./dom.js";
import { focusPlace, keepingFocus } from "./focus.js";
import { phasePill } from "./parts.js";
import { rolloutDetails } from "./rollout.js";
import { tenantDetails } from "./tenant.js";

/** @import {Choices} from "./choices.js" */
/** @import {Place} from "./focus.js" */
/** @import {Fleet} from "./types.js" */

export const detail = /** @type {HTMLDialogElement} */ (byID("detail"));

/** The choice whose details are shown, as name=value. */
let shown = "";
/** @type {Place | undefined} Where the focus goes when the panel closes. */
let opener;

/**
 * Opens, updates or closes the panel.
 * @param {Fleet} fleet
 * @param {Choices} choices
 * @param {Place} [pressed] The button that made the choice, if one did.
 */
export function drawDetail(fleet, choices, pressed) {
  const wanted = choices.tenant ? `tenant=${choices.tenant}` : choices.rollout && `rollout=${choices.rollout}`, before = shown;
  shown = wanted;
  if (!wanted) {
    if (detail.open) detail.close();
    // The browser gives the focus back only to a button that has not been drawn anew since.
    if (before && opener) focusPlace(opener);
    return;
  }
  keepingFocus(() => drawContent(fleet, choices));
  if (!before) opener = pressed ?? { list: byID(choices.tenant ? "rows" : "rollouts"), choice: wanted, index: 0 };
  if (!detail.open) detail.showModal();
  if (wanted !== before) byID("close").focus();
}

/**
 * @param {Fleet} fleet
 * @param {Choices} choices
 */
function drawContent(fleet, choices) {
  const tenant = fleet.tenants.items.get(choices.tenant), rollout = choices.tenant ? undefined : fleet.rollouts.items.get(choices.rollout);
  const object = tenant ?? rollout;
  fill("detail-title", [choices.tenant || `FleetRollout ${choices.rollout}`, " ", object && phasePill(object.phase)]);
  fill("detail-body", [
    fleet.lost && h("p.note.critical", {}, `Out of date. ${fleet.lost}`),
    !object && !fleet.lost && h("p.quiet", {}, "It has been deleted, or is not among those that this page shows."),
    ...(tenant ? tenantDetails(fleet, tenant) : rollout ? rolloutDetails(fleet, rollout) : []),
  ]);
}
