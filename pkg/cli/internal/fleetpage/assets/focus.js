// Keeps the keyboard's place while buttons are drawn anew, move or go.

import { byID } from "./dom.js";

/**
 * @typedef {object} Place
 * @property {HTMLElement} list The part of index.html that holds the button. Such parts are never replaced.
 * @property {?string} choice
 * @property {number} index
 */

/** @param {HTMLElement} list */
const buttonsOf = (list) => [...list.querySelectorAll("button")];

/**
 * @param {?Element} element
 * @returns {Place | undefined}
 */
export function placeOf(element) {
  const list = element?.closest("[id]");
  if (!(element instanceof HTMLButtonElement && list instanceof HTMLElement)) return undefined;
  return { list, choice: element.getAttribute("data-choice"), index: buttonsOf(list).indexOf(element) };
}

/**
 * Gives the focus to the button that makes the same choice, else to the one that took its place, else to a control that is always there.
 * @param {Place} place
 */
export function focusPlace({ list, choice, index }) {
  const buttons = buttonsOf(list);
  const same = buttons.find((button) => button.getAttribute("data-choice") === choice);
  const last = byID(list.closest("dialog") ? "close" : "filter");
  (same ?? buttons[Math.min(index, buttons.length - 1)] ?? last).focus({ preventScroll: true });
}

/** @param {() => void} draw */
export function keepingFocus(draw) {
  const focused = document.activeElement, place = placeOf(focused);
  draw();
  if (place && !focused?.isConnected) focusPlace(place);
}
