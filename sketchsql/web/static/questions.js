// The stroke classifier's questions, one at a time.

import { about, run } from "./api.js";
import { opener } from "./cards.js";
import { byId, enable, html, refill, showBlank, sketches, typed } from "./dom.js";
import { kindChoices } from "./kinds.js";
import { author, library, remembered, setAuthor } from "./library.js";
import { cause, say } from "./messages.js";
import { inkPicture } from "./pictures.js";
import { record } from "./sql.js";
import { action, undoButton, updater } from "./tasks.js";
import { view, whileShown } from "./views.js";

/** @import { Row } from "./api.js" */

const BATCH = 12; // questions from one reading of the author's ink
const AUTHORS = 12; // offered, when the one who is named has no sketches

const unfit = remembered("strokes of no class");
const form = typed("question", HTMLFormElement);
/** @type {Row[]} The first is on screen. */
let queue = [];
/** @type {string | null} Whose questions they are. */
let asked = null;
/** @type {Set<string>} Until the view is opened again. */
const skipped = new Set();

/** @param {Row} question */
const key = ({ id, stroke }) => `${id} ${stroke}`;
const chosen = () => /** @type {RadioNodeList} */ (form.elements.namedItem("kind")).value;
const whose = () => (author() ? `by ${author()}` : "without an author");

async function read() {
  const values = { author: author(), k: Math.min(BATCH + skipped.size + unfit.keys().size, about.limits.rows) };
  const [{ sketches: count }] = (await run("authored", values)).rows;
  return { count, reply: count ? await run("questions", values) : null };
}

const update = updater(byId("asking"), read, (answer, error) => {
  const passed = new Set([...skipped, ...unfit.keys()]);
  const doubtful = answer?.reply?.rows ?? [];
  [queue, asked] = [doubtful.filter((row) => !passed.has(key(row))), author()];
  if (queue.length) ask();
  else form.hidden = true;
  showBlank("no-questions", queue.length ? null : blankText(answer?.count, doubtful.length, error));
  const others = answer?.count === 0 ? library.authors.slice(0, AUTHORS) : [];
  byId("other-authors").replaceChildren(
    ...others.map(({ author }) => html("button", { click: () => setAuthor(author) }, author)),
  );
  record("questions", answer?.reply);
});

/** @param {number} count The author's sketches. @param {number} doubtful @param {unknown} error */
function blankText(count, doubtful, error) {
  if (error) return ["The questions could not be read", cause(error)];
  if (!count) {
    const heading = author() ? `No sketch is by “${author()}”` : "Whose strokes?";
    return [heading, library.authors.length ? "Choose an author:" : "Name an author above, and teach a sketch first."];
  }
  if (doubtful) return ["Nothing more to ask", "You have passed over every stroke that is still in doubt."];
  return ["Nothing to ask", `No stroke is in doubt in the ${sketches(count)} ${whose()}.`];
}

/** Reading all of an author's ink can take a while. */
function load() {
  queue = [];
  form.hidden = true;
  byId("other-authors").replaceChildren();
  showBlank("no-questions", ["Looking for strokes in doubt…", `This reads every sketch ${whose()}.`]);
  update();
}

/** Nothing is chosen, so a second click on Answer cannot answer for a stroke that has not been looked at. */
function ask() {
  const [question] = queue;
  form.hidden = false;
  form.reset();
  enable(byId("answer"), false);
  byId("stroke").replaceChildren(inkPicture(question.stroke_picture));
  refill(byId("context"), [opener(question)]);
  byId("guess").textContent = `Stroke ${question.stroke + 1} of sketch ${question.id}. The guess is ${question.guess}.`;
}

/** @param {Row} question */
function leave(question) {
  if (question !== queue[0]) return;
  queue.shift();
  if (queue.length) ask();
  else load();
}

async function answer() {
  const [question] = queue;
  const reply = await run("answer", { author: asked, ink: question.json, class: chosen() });
  record("answer", reply);
  say(`Learned: ${reply.values.class}.`, undoButton(reply, load));
  leave(question);
}

async function skip() {
  skipped.add(key(queue[0]));
  leave(queue[0]);
}

async function fitsNone() {
  unfit.toggle(key(queue[0]));
  say("Nothing was learned, and this browser will not ask about that stroke again.");
  leave(queue[0]);
}

function begin() {
  skipped.clear();
  load();
}

byId("kinds").append(...kindChoices());
form.addEventListener("change", () => enable(byId("answer"), chosen() !== ""));
form.addEventListener("submit", action(answer));
byId("skip").addEventListener("click", action(skip));
byId("no-kind").addEventListener("click", action(fitsNone));
library.addEventListener("author", () => view() === "strokes" && begin());
whileShown("strokes", begin, () => queue.length || update());
