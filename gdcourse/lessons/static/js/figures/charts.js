// The two charts that every figure shares: a bowl's contours, and the loss against the step.

import { loss } from "./numbers.js";
import { Plot, add } from "./plot.js";
import { curvatures } from "./regression.js";

const RINGS = 11;
const SHRINK = 0.68;
// A flat direction's ellipses are endless; at this many pixels they look it.
const LONGEST_RADIUS = 2e4;

/** A quadratic's contours are exact ellipses, also in pixels. */
export function drawContours(plot, { hessian: [[a, b], [, c]], minimum }) {
  const across = (plot.x[1] - plot.x[0]) / plot.width;
  const down = (plot.y[0] - plot.y[1]) / plot.height;
  const { steep, flat, angle } = curvatures([[a * across ** 2, b * across * down], [0, c * down ** 2]]);
  if (!(steep > 0)) return;
  const [x, y] = plot.pixel(minimum);
  const ratio = Math.sqrt(steep / Math.max(flat, steep * 1e-12));
  // The narrow radius of the ellipse through a pixel.
  const radiusAt = ([px, py]) => {
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    return Math.hypot((px - x) * cos + (py - y) * sin, ((py - y) * cos - (px - x) * sin) / ratio);
  };
  const corners = [[0, 0], [plot.width, 0], [0, plot.height], [plot.width, plot.height]];
  let radius = 0.86 * Math.max(...corners.map(radiusAt));
  if (!(radius < LONGEST_RADIUS)) return;
  const transform = `translate(${x} ${y}) rotate(${(angle * 180) / Math.PI})`;
  for (let ring = 0; ring < RINGS && radius > 3; ring++, radius *= SHRINK) {
    const ry = Math.min(radius * ratio, LONGEST_RADIUS);
    add(plot.clipped, "ellipse", { class: "contour", rx: radius, ry, transform });
  }
}

/** With room at both ends for a mark. */
export const stepAxis = (steps) => ({ range: [-0.045 * steps, 1.045 * steps], title: "Step", whole: true });

/** A chart with a log axis that just holds `losses`. `at(step, loss)` gives a point on it. */
export function lossChart(holder, { steps, losses, title, label, floor }) {
  const exponents = [...losses, floor].filter((each) => Number.isFinite(each) && each > 0).map(Math.log10);
  const high = (exponents.length ? Math.max(...exponents) : 0) + 0.4;
  // Far below the top a loss is rounding error, and as good as zero.
  const least = Math.max(high - 16, Math.min(high - 0.5, ...exponents));
  const low = least - (floor ? 0.24 : 0.08) * (high - least);
  const plot = new Plot(holder, {
    x: stepAxis(steps),
    y: { range: [low, high], title: `${title} (log scale)`, log: true },
    label,
  });
  const at = (step, value) => [step, Number.isFinite(value) ? Math.max(least, Math.log10(Math.max(0, value))) : NaN];
  if (floor) {
    plot.line([at(0, floor), at(steps, floor)], "best");
    plot.label(at(0, floor), `best: ${loss(floor)}`, "", -16);
  }
  return { plot, at };
}
