// The five things that descent can do on the parabola w², from w = 1.

import { stepAxis } from "./charts.js";
import { RateControl } from "./controls.js";
import { significant } from "./numbers.js";
import { Plot, whenResized } from "./plot.js";

const CURVATURE = 2;
const STEPS = 10;
const REACH = 2.2;
const RATES = { presets: ["0.1", "0.5", "0.9", "1.0", "1.1"], initial: "0.9", most: 1.25, step: 0.01 };

function descend(rate, steps) {
  const path = [1];
  while (path.length <= steps) path.push(path.at(-1) - rate * CURVATURE * path.at(-1));
  return path;
}

function regime(factor) {
  if (factor === 1) return "With a rate of zero, no step goes anywhere.";
  if (factor > 0) return "It approaches the minimum from one side.";
  if (factor === 0) return "It lands on the minimum in one step.";
  if (factor > -1) return "It overshoots back and forth, and converges.";
  return factor === -1 ? "It bounces between two points for ever." : "It overshoots further each time, and diverges.";
}

function drawParabola(holder, path, reach, options) {
  const onCurve = (w) => [w, w * w];
  const plot = new Plot(holder, {
    x: { range: [-reach, reach], title: "w" },
    y: { range: [-0.12 * reach ** 2, reach ** 2], title: "f(w) = w²" },
    ...options,
  });
  plot.line(Array.from({ length: 61 }, (_, index) => onCurve((index / 30 - 1) * reach)), "curve");
  plot.trail(path.map(onCurve), "walked");
  for (const w of path) plot.mark(onCurve(w), "dot", "walked");
  return plot;
}

class RegimesFigure extends HTMLElement {
  connectedCallback() {
    if (this.rate) return;
    this.rate = new RateControl(this, () => this.draw());
    this.rate.offer(RATES);
    this.draw();
    whenResized(this, () => this.draw());
  }

  draw() {
    this.querySelectorAll(".thumbnail").forEach((holder, index) => {
      drawParabola(holder, descend(this.rate.presets[index], 4), 1.6, { bare: true });
    });
    const path = descend(this.rate.value, STEPS);
    const factor = 1 - this.rate.value * CURVATURE;
    const label = `The steps on the parabola. ${regime(factor)}`;
    drawParabola(this.querySelector(".parabola"), path, REACH, { label }).mark([1, 1], "square", "start");

    const plot = new Plot(this.querySelector(".history"), {
      x: stepAxis(STEPS),
      y: { range: [-REACH, REACH], title: "w" },
      label: "The value of w at each step. The read-out lists the first five.",
    });
    const points = path.map((w, step) => [step, w]);
    plot.line([[0, 0], [STEPS, 0]], "best");
    plot.trail(points, "walked");
    for (const point of points) plot.mark(point, "dot", "walked");
    plot.mark(points[0], "square", "start");

    const values = path.slice(1, 6).map((w) => significant(w, 6));
    this.querySelector("[data-reading=story]").textContent = `q = ${significant(factor)}. ${regime(factor)}`;
    this.querySelector("[data-reading=path]").textContent = values.join(", ");
  }
}

customElements.define("regimes-figure", RegimesFigure);
