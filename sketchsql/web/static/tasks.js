// Work that waits for the server. Whatever waits is marked aria-busy, which the page shows.

import { run } from "./api.js";
import { html } from "./dom.js";
import { say, warn } from "./messages.js";

/**
 * Makes a function that brings `region` up to date: `load` reads the page's state and asks, and `show` draws the
 * answer, or null and the error.
 * One question is out at a time, and an answer is dropped if the function was called again meanwhile, so the last
 * state always wins and quick strokes queue nothing.
 * @template T
 * @param {Element} region @param {() => Promise<T | null>} load
 * @param {(answer: T | null, error?: unknown) => void} show
 */
export function updater(region, load, show) {
  let wanted = 0;
  return async () => {
    wanted++;
    if (region.ariaBusy) return;
    region.ariaBusy = "true";
    let asked, outcome;
    do {
      asked = wanted;
      [outcome] = await Promise.allSettled([load()]);
    } while (asked !== wanted);
    region.ariaBusy = null;
    if (outcome.status === "fulfilled") show(outcome.value);
    else show(null, outcome.reason);
  };
}

/**
 * An event handler that reports its failure. It ignores the second click of a double click, which may have been
 * aimed at whatever was in this place before.
 * @param {() => Promise<unknown>} task
 */
export function action(task) {
  return (/** @type {Event} */ event) => {
    event.preventDefault();
    const control = /** @type {Element} */ (event.currentTarget);
    if (!control.ariaBusy && !(event instanceof MouseEvent && event.detail > 1)) waitFor(control, task);
  };
}

/**
 * Runs a task on a control's behalf, and reports its failure.
 * @param {Element} control @param {() => Promise<unknown>} task
 */
export async function waitFor(control, task) {
  control.ariaBusy = "true";
  await task().catch(warn);
  control.ariaBusy = null;
}

/**
 * A button, for a message, that takes an edit back.
 * @param {{undo?: string}} edit @param {() => void} [afterwards]
 */
export function undoButton(edit, afterwards) {
  const click = action(async () => {
    await run("undo", { token: edit.undo });
    button.closest("li")?.remove();
    say("Undone.");
    afterwards?.();
  });
  const button = html("button", { class: "quiet", click }, "Undo");
  return button;
}
