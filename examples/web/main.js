// A symbol finder: draw, and click a result to copy its name. It searches the bundle public/symbols.db.

/** @import {Match} from "sketchsql" */
import { open } from "sketchsql";
import { Surface } from "../../sketchsql/web/static/surface.js";
import { card } from "./cards.js";
import { Lessons } from "./lessons.js";

const SHOWN = 30; // results
const SPARE = 4; // sketches searched for each result, since several may have one name
const HINT = "Click a result to copy its name. If it is missing, teach it.";

/** @type {(id: string) => any} */
const element = (id) => document.getElementById(id);

const pad = new Surface(element("pad")); // it takes ink while the rest is loading
const ready = load();
let latest = pad.strokes;

ready.then(showLessons, (error) => {
  element("count").textContent = "";
  say(`symbols.db could not be opened: ${error.message}`, true);
});
pad.addEventListener("change", reporting(showResults));
element("undo").addEventListener("click", () => pad.undo());
element("clear").addEventListener("click", () => pad.clear());
element("teach").addEventListener("submit", reporting(teach));
element("name").addEventListener("focus", reporting(listNames), { once: true });
element("download").addEventListener("click", reporting(download));
addEventListener("keydown", (event) => {
  if (event.target instanceof HTMLInputElement) return;
  if (event.key === "Escape") pad.clear();
  if (event.key.toLowerCase() === "z" && (event.ctrlKey || event.metaKey)) pad[event.shiftKey ? "redo" : "undo"]();
});

async function load() {
  const db = await open(fetch("symbols.db"));
  const [{ count }] = await db.query("SELECT count(*) AS count FROM sketches");
  element("count").textContent = `${Number(count).toLocaleString("en")} symbols`;
  const lessons = new Lessons(db);
  await lessons.restore().catch((error) => say(`What was taught could not be read: ${error.message}`, true));
  return { db, lessons };
}

async function showResults() {
  const ink = (latest = pad.strokes);
  element("undo").disabled = !pad.canUndo;
  element("clear").disabled = element("learn").disabled = !ink.length;
  const { db } = await ready;
  const matches = ink.length ? await db.search(ink, SHOWN * SPARE) : [];
  const best = matches.filter((match, n) => matches.findIndex((other) => nameOf(other) === nameOf(match)) === n);
  const cards = await Promise.all(best.slice(0, SHOWN).map(resultCard));
  if (ink !== latest) return;
  element("results").replaceChildren(...cards);
  say(cards.length ? HINT : "");
}

/** A taught drawing is shown as the symbol that it stands for, if there is one. @param {Match} match */
async function resultCard(match) {
  const { db, lessons } = await ready;
  const first = "SELECT min(id) AS id FROM sketches WHERE label = ?";
  const [{ id }] = lessons.keys.has(match.id) ? await db.query(first, [match.label]) : [{ id: null }];
  const look = id === null ? match : ((await db.get(BigInt(`${id}`))) ?? match);
  return card(nameOf(match), look, (button) => copy(nameOf(match), button));
}

/** @param {Match} match */
function nameOf(match) {
  return match.label || match.source || `${match.id}`;
}

/** @param {string} name @param {HTMLElement} button */
async function copy(name, button) {
  try {
    await navigator.clipboard.writeText(name);
  } catch {
    // There is no clipboard on plain http, as when a phone reaches your computer.
    say(name);
    getSelection()?.selectAllChildren(element("status"));
    if (!document.execCommand("copy")) return;
  }
  document.querySelector(".copied")?.classList.remove("copied");
  button.classList.add("copied");
  say(`Copied ${name}`);
}

/** @param {Event} event */
async function teach(event) {
  event.preventDefault();
  const [name, ink] = [element("name").value.trim(), pad.strokes];
  if (!name) return;
  element("name").value = "";
  element("name").blur(); // so that a phone's keyboard leaves the results in sight
  await (await ready).lessons.teach(ink, name);
  await Promise.all([showResults(), showLessons()]);
  say(`Taught ${name}`);
}

async function showLessons() {
  const { db, lessons } = await ready;
  const sketches = await Promise.all([...lessons.keys.keys()].map((id) => db.get(id)));
  const cards = sketches.flatMap((sketch) => {
    if (!sketch) return [];
    const forget = reporting(async () => {
      await lessons.forget(sketch.id);
      await Promise.all([showResults(), showLessons()]);
    });
    return card(`${sketch.label}`, sketch, forget, "Forget");
  });
  element("lessons").replaceChildren(...cards);
  element("taught").hidden = !cards.length;
}

async function listNames() {
  const rows = await (await ready).db.query("SELECT DISTINCT label FROM sketches WHERE label > ''");
  for (const { label } of rows) element("names").append(new Option(`${label}`));
}

async function download() {
  const href = URL.createObjectURL(new Blob([await (await ready).db.export()]));
  Object.assign(document.createElement("a"), { href, download: "symbols.db" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {string} text */
function say(text, failed = false) {
  element("status").textContent = text;
  element("status").classList.toggle("error", failed);
}

/** The action, with any failure shown on the page. @template T @param {(argument: T) => Promise<void>} action */
function reporting(action) {
  return (/** @type {T} */ argument) => action(argument).catch((error) => say(error.message, true));
}
