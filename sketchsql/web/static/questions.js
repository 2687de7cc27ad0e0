// The stroke classifier's questions, and the author's answers.

import { about, action, run, updater } from "./api.js";
import { opener } from "./cards.js";
import { byId, html, say } from "./dom.js";
import { announce, author } from "./library.js";
import { record } from "./sql.js";

const QUESTIONS = 12;

export const showQuestions = updater(
  byId("questions"),
  () => run("questions", { author: author(), k: QUESTIONS }),
  (reply) => {
    const rows = reply?.rows ?? [];
    const answering = byId("questions").contains(document.activeElement);
    byId("questions").replaceChildren(...rows.map((row) => question(row, reply.values.author)));
    if (answering) byId("questions").querySelector("select")?.focus({ preventScroll: true });
    byId("no-questions").hidden = rows.length > 0;
    byId("no-questions").querySelector("p").textContent = author()
      ? `None of the strokes by ${author()} is in doubt.`
      : "Each author has a classifier of their own. Choose an author at the top of the page.";
    record("questions", reply);
  },
);

function question(row, asked) {
  const choice = html("select", { "aria-label": "Its kind" }, ...about.classes.map((name) => html("option", {}, name)));
  choice.value = row.guess;
  const submit = action(async () => {
    record("answer", await run("answer", { author: asked, ink: row.json, class: choice.value }));
    say(`Learned: ${choice.value}.`);
    announce("written");
  });
  return html(
    "li",
    { class: "card panel" },
    opener({ id: row.sketch_id, strokes: `[${row.stroke}]`, picture: row.picture }, `stroke ${row.stroke}`),
    html("p", { class: "note" }, `Stroke ${row.stroke} of sketch ${row.sketch_id}: ${row.guess}?`),
    html("form", { class: "row writes", submit }, choice, html("button", {}, "Answer")),
  );
}
