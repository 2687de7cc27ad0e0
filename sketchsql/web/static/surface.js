// A drawing surface: strokes from a mouse, pen, finger or keyboard, with undo. It needs no other script, and no CSS.

/** @typedef {{x: number, y: number, t?: number, pressure?: number}} Point */
/** @typedef {readonly Point[]} Stroke */
/**
 * @typedef {object} Gesture What is being drawn now. It has a new part each time that it comes back onto the surface.
 * @property {number | "keys"} source A pointer's id, or the keyboard.
 * @property {Point[][]} parts
 * @property {Point} last Where the pen is, on the surface or off it.
 */

const MARGIN = 0.13; // of the shorter side, around a drawing that is loaded
const KEY_STEPS = 29; // presses of an arrow key that cross the shorter side
/** @type {Record<string, [number, number] | undefined>} The diagonals are the corners of a number pad. */
const DIRECTIONS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
  Home: [-1, -1],
  PageUp: [1, -1],
  End: [-1, 1],
  PageDown: [1, 1],
};

/** Fires "change" after each stroke, undo and so on. */
export class Surface extends EventTarget {
  #svg;
  #width;
  #height;
  #inkPath = path("ink", 3);
  #gesturePath = path("ink", 3);
  #nibPath = path("nib", 12);
  /** @type {(readonly Stroke[])[]} */
  #history = [[]];
  #now = 0;
  /** @type {Gesture | null} */
  #gesture = null;
  /** @type {Point} The keyboard's pen. */
  #nib;
  /** @type {Set<string>} */
  #heldKeys = new Set();

  /**
   * @param {SVGSVGElement} svg Its viewBox, from 0 0, is the least that it shows; CSS may give it any size. The ink has
   *   its text colour, and lies under any children.
   */
  constructor(svg) {
    super();
    this.#svg = svg;
    this.#width = svg.viewBox.baseVal.width;
    this.#height = svg.viewBox.baseVal.height;
    this.#nib = { x: this.#width / 2, y: this.#height / 2 };
    this.#nibPath.style.opacity = "0.4";
    Object.assign(svg.style, { touchAction: "none", userSelect: "none", webkitUserSelect: "none" });
    svg.tabIndex = 0;
    svg.prepend(this.#inkPath, this.#gesturePath, this.#nibPath);
    this.#followPointers();
    this.#followKeys();
  }

  /** The drawing. Neither the array nor a stroke is ever changed, and undo brings back the very same array. */
  get strokes() {
    return this.#history[this.#now];
  }

  /** One step that can be undone. A stroke that is under way goes on. */
  set strokes(strokes) {
    this.#history.splice(this.#now + 1, Infinity, strokes);
    this.#goTo(this.#now + 1);
  }

  get canUndo() {
    return this.#now > 0;
  }

  get canRedo() {
    return this.#now < this.#history.length - 1;
  }

  undo() {
    if (this.canUndo) this.#goTo(this.#now - 1);
  }

  redo() {
    if (this.canRedo) this.#goTo(this.#now + 1);
  }

  clear() {
    if (this.strokes.length) this.strokes = [];
  }

  /**
   * Replaces the drawing by another, scaled to fit.
   * @param {number[][][]} drawing For each stroke, its xs and its ys.
   */
  load(drawing) {
    const [[left, across], [top, down]] = [0, 1].map((axis) => span(drawing.flatMap((stroke) => stroke[axis])));
    const margins = 2 * MARGIN * Math.min(this.#width, this.#height);
    const scale = across || down ? Math.min((this.#width - margins) / across, (this.#height - margins) / down) : 1;
    this.strokes = drawing.map(([xs, ys]) =>
      xs.map((x, n) => ({
        x: round((x - left - across / 2) * scale + this.#width / 2),
        y: round((ys[n] - top - down / 2) * scale + this.#height / 2),
      })),
    );
  }

  /** @param {number} step A place in the history. */
  #goTo(step) {
    this.#now = step;
    this.#inkPath.setAttribute("d", outline(this.strokes));
    // The element may be wider or taller than its viewBox. Ink out there must stay in sight when a phone is turned.
    let [x, y] = [0, 0];
    for (const point of this.strokes.flat()) {
      x = Math.max(x, -point.x, point.x - this.#width);
      y = Math.max(y, -point.y, point.y - this.#height);
    }
    this.#svg.setAttribute("viewBox", `${-x} ${-y} ${this.#width + 2 * x} ${this.#height + 2 * y}`);
    this.dispatchEvent(new Event("change"));
  }

  /** @param {Gesture["source"]} source @param {Point} point */
  #begin(source, point) {
    this.#gesture = { source, parts: [[point]], last: point };
    this.#gesturePath.setAttribute("d", outline(this.#gesture.parts));
  }

  /**
   * Ink stops at the edge, as it does on paper, so that nothing is kept that cannot be seen.
   * @param {Gesture} gesture @param {Point[]} points
   */
  #extend(gesture, points) {
    const box = this.#visibleBox();
    for (const point of points) {
      const { parts, last } = gesture;
      const [wasOn, isOn] = [contains(box, last), contains(box, point)];
      if (isOn && !wasOn) parts.push([atEdge(box, point, last)]);
      if (isOn || wasOn) parts[parts.length - 1].push(isOn ? point : atEdge(box, last, point));
      gesture.last = point;
    }
    this.#gesturePath.setAttribute("d", outline(gesture.parts));
  }

  /** Ends the gesture, if it is this source's. @param {Gesture["source"]} source @param {boolean} keep */
  #end(source, keep) {
    if (this.#gesture?.source !== source) return;
    const { parts } = this.#gesture;
    this.#gesture = null;
    this.#gesturePath.removeAttribute("d");
    if (keep) this.strokes = [...this.strokes, ...parts];
  }

  /** @param {number} x @param {number} y A place in the window. @returns {Point} */
  #fromWindow(x, y) {
    const point = new DOMPoint(x, y).matrixTransform(this.#svg.getScreenCTM()?.inverse());
    return { x: round(point.x), y: round(point.y) };
  }

  #visibleBox() {
    const { left, top, right, bottom } = this.#svg.getBoundingClientRect();
    const [low, high] = [this.#fromWindow(left, top), this.#fromWindow(right, bottom)];
    return new DOMRect(low.x, low.y, high.x - low.x, high.y - low.y);
  }

  #followPointers() {
    const svg = this.#svg;
    /** @param {PointerEvent} event @returns {Point} */
    const pointOf = (event) => ({
      ...this.#fromWindow(event.clientX, event.clientY),
      t: Math.round(event.timeStamp),
      ...(event.pointerType === "pen" && { pressure: round(event.pressure) }),
    });
    svg.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      // So that Ctrl+Z is no text field's, a phone's keyboard closes, and the keyboard's pen lifts.
      /** @type {HTMLElement | null} */ (document.activeElement)?.blur();
      if (this.#gesture && event.pointerType === "pen") this.#end(this.#gesture.source, false); // the palm came first
      if (this.#gesture) return;
      event.preventDefault();
      svg.setPointerCapture(event.pointerId);
      this.#begin(event.pointerId, pointOf(event));
    });
    svg.addEventListener("pointermove", (event) => {
      if (this.#gesture?.source !== event.pointerId) return;
      const between = event.getCoalescedEvents?.() ?? [];
      this.#extend(this.#gesture, (between.length ? between : [event]).map(pointOf));
    });
    // Or Chromium takes a quick stroke for a fling, and swallows the next tap as the one that stops it.
    svg.addEventListener("touchstart", (event) => event.preventDefault(), { passive: false });
    svg.addEventListener("pointerup", (event) => this.#end(event.pointerId, true));
    svg.addEventListener("pointercancel", (event) => this.#end(event.pointerId, false));
  }

  #followKeys() {
    const svg = this.#svg;
    svg.addEventListener("keydown", (event) => {
      if (!(DIRECTIONS[event.key] || event.key === " ") || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      if (this.#gesture && this.#gesture.source !== "keys") return;
      if (event.key !== " ") this.#moveNib(event.key);
      else if (event.repeat) return;
      else if (this.#gesture) this.#end("keys", true);
      else this.#begin("keys", this.#nib);
    });
    svg.addEventListener("keyup", (event) => this.#heldKeys.delete(event.key));
    svg.addEventListener("focus", () => this.#nibPath.setAttribute("d", outline([[this.#nib]])));
    svg.addEventListener("blur", () => {
      this.#heldKeys.clear();
      this.#nibPath.removeAttribute("d");
      this.#end("keys", true);
    });
  }

  /** One step along all the keys that are held, so that two arrows make a diagonal. @param {string} key */
  #moveNib(key) {
    const held = [...this.#heldKeys.add(key)].map((name) => DIRECTIONS[name] ?? [0, 0]);
    const step = Math.min(this.#width, this.#height) / KEY_STEPS;
    const [dx, dy] = [0, 1].map((axis) => step * Math.sign(held.reduce((sum, move) => sum + move[axis], 0)));
    const next = { x: round(this.#nib.x + dx), y: round(this.#nib.y + dy) };
    if (!contains(new DOMRect(0, 0, this.#width, this.#height), next)) return;
    this.#nib = next;
    this.#nibPath.setAttribute("d", outline([[next]]));
    if (this.#gesture) this.#extend(this.#gesture, [next]);
  }
}

/** SVG path data, in which a dot shows too. @param {readonly Stroke[]} strokes */
export function outline(strokes) {
  return strokes.map((stroke) => `M${[stroke[0], ...stroke].map(({ x, y }) => `${x} ${y}`).join(" ")}`).join("");
}

/** @param {string} name Its class. @param {number} width In pixels. */
function path(name, width) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", "path");
  const look = { class: name, fill: "none", stroke: "currentColor", "stroke-width": `${width}` };
  const ends = { "stroke-linecap": "round", "stroke-linejoin": "round", "vector-effect": "non-scaling-stroke" };
  for (const [attribute, value] of Object.entries({ ...look, ...ends })) element.setAttribute(attribute, value);
  return element;
}

/** @param {number} value */
function round(value) {
  return Math.round(value * 100) / 100;
}

/** The least value, and how far the greatest is from it. @param {number[]} values */
function span(values) {
  const low = values.reduce((a, b) => Math.min(a, b));
  return [low, values.reduce((a, b) => Math.max(a, b)) - low];
}

/** @param {DOMRect} box @param {Point} point */
function contains(box, { x, y }) {
  return box.left <= x && x <= box.right && box.top <= y && y <= box.bottom;
}

/** Where the line between them leaves the box. @param {DOMRect} box @param {Point} on @param {Point} off */
function atEdge(box, on, off) {
  const [dx, dy] = [off.x - on.x, off.y - on.y];
  const part = Math.min(
    dx ? ((dx > 0 ? box.right : box.left) - on.x) / dx : 1,
    dy ? ((dy > 0 ? box.bottom : box.top) - on.y) / dy : 1,
  );
  return { ...on, x: round(on.x + part * dx), y: round(on.y + part * dy) };
}
