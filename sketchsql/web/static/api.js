// Asking the server to run its statements.

import { say } from "./dom.js";

async function request(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error("The server does not answer. Is sketchsql serve still running?");
  });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

export const about = await request("/api");

/** Resolves to `{rows, sql, expanded, values}`. Ids are strings, there and back. */
export async function run(name, values = {}) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(values) };
  return { ...(await request(`/api/${name}`, options)), values };
}

/**
 * Makes a function that brings `region` up to date: `load` reads the page's state and asks, and `show` draws the
 * answer, or null if there is none.
 * One question is out at a time, and an answer is dropped if the function was called again meanwhile, so the last
 * state always wins and quick strokes queue nothing.
 */
export function updater(region, load, show) {
  let wanted = 0;
  let busy = false;
  return async () => {
    wanted++;
    if (busy) return;
    busy = true;
    region.setAttribute("aria-busy", true);
    let asked, outcome;
    do {
      asked = wanted;
      [outcome] = await Promise.allSettled([load()]);
    } while (asked !== wanted);
    busy = false;
    region.removeAttribute("aria-busy");
    if (outcome.reason) say(outcome.reason.message, true);
    show(outcome.value ?? null);
  };
}

/** An event handler that reports its failure, and that a double click does not run twice. */
export function action(task) {
  let busy = false;
  return async (event) => {
    event.preventDefault();
    if (busy) return;
    busy = true;
    await task().catch((error) => say(error.message, true));
    busy = false;
  };
}
