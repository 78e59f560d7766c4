// What a tab keeps across a reload, and the form that asks for a token. No other tab, port or site can read it.

import { byID, fill } from "./dom.js";

/** @typedef {"token" | "current"} Key */

/** A browser that blocks storage throws on each use of it. The page then works, but cannot keep a token. */
export const session = {
  /** @param {Key} key */
  get(key) {
    try {
      return sessionStorage.getItem(key) ?? "";
    } catch {
      return "";
    }
  },
  /**
   * @param {Key} key
   * @param {string} value
   */
  set(key, value) {
    try {
      sessionStorage.setItem(key, value);
      return true;
    } catch {
      return false;
    }
  },
};

const token = /** @type {HTMLInputElement} */ (byID("token"));

/** @param {string | undefined} problem What was wrong with the last token, if the server wants one. */
export function drawSession(problem) {
  if (problem !== undefined) session.set("token", "");
  byID("sign-out").hidden = !session.get("token");
  byID("sign-in").hidden = problem === undefined;
  fill("sign-in-error", [problem]);
  if (problem !== undefined) token.focus();
}

/**
 * The reload leaves nothing on the page that the last token could see.
 * @param {string} value
 */
function use(value) {
  if (session.set("token", value)) location.reload();
  else fill("sign-in-error", ["This browser lets the page store nothing. Allow site data for it."]);
}

byID("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  use(token.value.trim());
});
byID("sign-out").addEventListener("click", () => use(""));
