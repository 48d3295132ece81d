// <report-picture>: a student's path over the reference. It reads a grader's `Picture` from its JSON child.

import { drawContours, lossChart, stepAxis } from "./charts.js";
import { Plot, isFinitePoint, whenResized } from "./plot.js";

// A point further than this many widths from the reference would squeeze the reference into a speck.
const REACH = 1.5;
// Likewise for a loss this many times the reference's largest.
const LOSS_REACH = 1e4;

const rowsOf = ({ steps, points, losses }) =>
  steps.map((step, index) => ({ step, point: points[index].map((each) => each ?? NaN), loss: losses[index] ?? NaN }));

/** A range that holds `core`, and those of `others` that are near it. */
function rangeAround(core, others) {
  const finite = core.filter(Number.isFinite);
  const [low, high] = finite.length ? [Math.min(...finite), Math.max(...finite)] : [0, 0];
  const size = Math.max(Math.abs(low), Math.abs(high));
  const span = high - low > 1e-4 * size ? high - low : Math.max(1, size);
  const held = [low, high, ...others.filter((value) => value >= low - REACH * span && value <= high + REACH * span)];
  const [least, most] = [Math.min(...held), Math.max(...held)];
  const margin = 0.14 * Math.max(most - least, span);
  return [least - margin, most + margin];
}

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

class ReportPicture extends HTMLElement {
  connectedCallback() {
    // The parser may connect an element before its children.
    whenResized(this, () => this.#draw());
  }

  #build() {
    const picture = JSON.parse(this.querySelector('script[type="application/json"]').textContent);
    Object.assign(this, { picture, expected: rowsOf(picture.expected), actual: rowsOf(picture.actual) });
    this.lastStep = Math.max(1, ...picture.expected.steps, ...picture.actual.steps);
    this.map = element("div", "plot map");
    this.chart = element("div", "plot losses");
    this.chart.hidden = !this.expected.some((row) => Number.isFinite(row.loss));
    const keys = [["walked", "Your path"], ["reference", "Expected"], ["start", "Start"]];
    if (picture.bowl && picture.axes.length > 1) keys.push(["minimum", "Minimum"]);
    if (picture.wrong_step !== null) keys.push(["wrong", "First wrong step"], ["due", "Where it should be"]);
    const legend = element("ul", "legend", ...keys.map(([kind, text]) => element("li", `key-${kind}`, text)));
    this.caption = element("figcaption", "");
    this.append(element("figure", "figure", element("div", "pair", this.map, this.chart), legend, this.caption));
  }

  #draw() {
    if (!this.picture) this.#build();
    const left = this.#drawPaths();
    if (!this.chart.hidden) this.#drawLosses();
    this.caption.textContent = this.#describe(left);
  }

  /** Returns the student's first row that is too far away to draw. */
  #drawPaths() {
    const { expected, actual, picture } = this;
    const { axes, bowl } = picture;
    const flat = axes.length === 1;
    const place = (row) => (flat ? [row.step, row.point[0]] : row.point);
    // A reference that itself diverges is framed by its beginning.
    const core = expected.filter((row, index) => index < 3 || !(row.loss > 10 * expected[0].loss));
    const others = [...actual.map((row) => row.point), ...(bowl ? [bowl.minimum] : [])];
    const [first, second] = axes.map((title, index) => ({
      title,
      range: rangeAround(core.map((row) => row.point[index]), others.map((point) => point[index])),
    }));
    const plot = new Plot(this.map, {
      x: flat ? stepAxis(this.lastStep) : first,
      y: flat ? first : second,
      label: `Your path and the expected path in ${axes.join(" and ")}. The caption describes them.`,
    });
    if (bowl && flat) plot.line(plot.x.map((step) => [step, bowl.minimum[0]]), "best");
    if (bowl && !flat) {
      drawContours(plot, bowl);
      plot.mark(bowl.minimum, "star", "minimum");
    }
    if (expected.length) plot.mark(place(expected[0]), "square", "start");
    this.#drawBoth(plot, place);
    return actual.find((row) => isFinitePoint(row.point) && !plot.shows(place(row)));
  }

  #drawLosses() {
    const [expected, actual] = [this.expected, this.actual].map((rows) => rows.map((row) => row.loss));
    const most = LOSS_REACH * Math.max(...expected.filter(Number.isFinite));
    const { plot, at } = lossChart(this.chart, {
      steps: this.lastStep,
      losses: [...expected, ...actual.filter((each) => each <= most)],
      title: "Loss",
      label: "The loss at each step, on your path and on the expected path.",
    });
    this.#drawBoth(plot, (row) => at(row.step, row.loss));
  }

  #drawBoth(plot, place) {
    const [expected, actual] = [this.expected, this.actual].map((rows) => rows.map(place));
    plot.trail(expected, "reference");
    if (expected.length) plot.mark(expected.at(-1), "dot", "reference");
    plot.trail(actual, "walked");
    for (const point of actual.length <= 25 ? actual : []) plot.mark(point, "dot", "walked");
    const last = actual.findLast(isFinitePoint);
    if (last) plot.mark(last, last === actual.at(-1) ? "disc" : "cross", "walked");

    const step = this.picture.wrong_step;
    if (step === null) return;
    // A row that is missing or not a number is marked where it should have been.
    const [ours, theirs] = [this.expected, this.actual].map((rows) => rows.find((row) => row.step >= step));
    const wrong = [theirs, ours].filter(Boolean).map(place).find(isFinitePoint);
    if (!wrong) return;
    const shown = plot.towards(actual[this.actual.indexOf(theirs) - 1], wrong);
    if (ours) plot.mark(place(ours), "diamond", "reference");
    plot.mark(shown, "ring", "wrong");
    plot.label(shown, `step ${step}${plot.shows(wrong) ? "" : ", off the chart"}`, "wrong");
  }

  #describe(left) {
    const { expected, actual, picture } = this;
    const [ours, theirs] = [expected, actual].map((rows) => rows.at(-1)?.step ?? 0);
    const broken = actual.find((row) => !isFinitePoint(row.point));
    const stuck = (rows) => rows.every((row) => row.point.every((value, index) => value === rows[0].point[index]));
    const sentences = [
      `Case: ${picture.case}.`,
      !actual.length && "Your path has no rows to draw.",
      picture.wrong_step === 0 && "The paths differ from the very first row.",
      picture.wrong_step > 0 && `The paths part at step ${picture.wrong_step}.`,
      actual.length > 1 && stuck(actual) && !stuck(expected) && "Every row of yours is drawn at the same point.",
      left && `Yours is off the chart by step ${left.step}.`,
      broken && `By step ${broken.step} yours holds NaN or infinity, which cannot be drawn.`,
      actual.length > 0 && theirs !== ours && `Yours ends at step ${theirs}, and the expected path at step ${ours}.`,
      picture.wrong_step === null && theirs === ours && `Both end at step ${ours}.`,
    ];
    return sentences.filter(Boolean).join(" ");
  }
}

customElements.define("report-picture", ReportPicture);
