// The likely labels of what is on the pad, and teaching another.

import { action, run, updater } from "./api.js";
import { byId, html, say } from "./dom.js";
import { announce, author, library } from "./library.js";
import { clear, ink, pad } from "./pad.js";
import { record } from "./sql.js";

const CANDIDATES = 4;

const label = () => byId("label").value.trim() || null;

async function predict() {
  const values = { ink: ink(), author: author(), k: CANDIDATES };
  const method = byId("recognizer").value;
  return values.ink && (method === "complete" ? run("complete", values) : run("candidates", { ...values, method }));
}

function show(reply) {
  const rows = reply?.rows ?? [];
  byId("verdict").textContent = verdict(rows);
  byId("candidates").replaceChildren(...rows.map(candidate));
  byId("no-candidates").hidden = rows.length > 0;
  byId("no-candidates").textContent = reply ? "No label fits this yet." : "Likely labels appear as you draw.";
  record("labels", reply);
}

function verdict(rows) {
  if (!rows.length) return "Label";
  if (!("recognized" in rows[0])) return `On the way to ${rows[0].label}`;
  return rows[0].recognized ?? "Like nothing taught";
}

function candidate({ label, score }) {
  const click = () => {
    byId("label").value = label;
    showButton();
    byId("save").focus();
  };
  const parts = [html("span", {}, label), html("progress", { value: score, "aria-hidden": true })];
  return html(
    "li",
    {},
    html("button", { class: "quiet", click }, ...parts, html("span", { class: "score" }, score.toFixed(2))),
  );
}

function showButton() {
  byId("save").disabled = !ink();
  byId("save").textContent = label() || !ink() ? "Teach" : "Save unlabelled";
}

async function teach() {
  const reply = await run("teach", { ink: ink(), label: label(), author: author() });
  const { values, rows } = reply;
  if (ink() === values.ink) clear(); // unless more has been drawn meanwhile
  record("teach", reply);
  say(
    values.label
      ? `Taught “${values.label}” as sketch ${rows[0].id}. Draw it again to check.`
      : `Saved sketch ${rows[0].id}.`,
  );
  announce("written");
}

const update = updater(byId("candidates"), predict, show);

pad.addEventListener("change", () => {
  record("teach");
  showButton();
  update();
});
byId("recognizer").addEventListener("change", update);
byId("label").addEventListener("input", showButton);
byId("teach").addEventListener("submit", action(teach));
library.addEventListener("written", update);
library.addEventListener("author", update);
show(null);
