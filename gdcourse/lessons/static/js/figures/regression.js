// Least squares for a line. An example is [x, y], and θ is [w, b].

const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
const residual = ([x, y], [w, b]) => w * x + b - y;

export const meanSquaredError = (examples, theta) => mean(examples.map((each) => residual(each, theta) ** 2));

/** The move that one update makes: minus the rate times the mean gradient over these examples. */
export function move(examples, theta, rate) {
  const gradient = [
    mean(examples.map((each) => 2 * residual(each, theta) * each[0])),
    mean(examples.map((each) => 2 * residual(each, theta))),
  ];
  return gradient.map((slope) => -rate * slope);
}

export const moved = (point, by) => point.map((value, index) => value + by[index]);

/** The start, then θ after the update on each batch of examples. */
export function descend(start, rate, batches) {
  const path = [start];
  for (const batch of batches) path.push(moved(path.at(-1), move(batch, path.at(-1), rate)));
  return path;
}

/** The loss as floor + ½ (θ − minimum)ᵀ hessian (θ − minimum). */
export function bowlOf(examples) {
  const [meanX, meanY] = [0, 1].map((column) => mean(examples.map((each) => each[column])));
  const meanSquare = mean(examples.map(([x]) => x * x));
  const w = (mean(examples.map(([x, y]) => x * y)) - meanX * meanY) / (meanSquare - meanX ** 2);
  const minimum = [w, meanY - w * meanX];
  const hessian = [[2 * meanSquare, 2 * meanX], [2 * meanX, 2]];
  return { hessian, minimum, floor: meanSquaredError(examples, minimum) };
}

/** A symmetric matrix's two eigenvalues, and the angle of the steeper one's axis. */
export function curvatures([[a, b], [, c]]) {
  const spread = Math.hypot((a - c) / 2, b);
  return { steep: (a + c) / 2 + spread, flat: (a + c) / 2 - spread, angle: Math.atan2(2 * b, a - c) / 2 };
}
