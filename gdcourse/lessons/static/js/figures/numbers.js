// Numbers as the lessons print them.

const RAISED = { ..."⁰¹²³⁴⁵⁶⁷⁸⁹", "-": "⁻" };

export const powerOfTen = (exponent) => "10" + [...String(exponent)].map((each) => RAISED[each]).join("");

const signed = (text) => text.replace(/^-(?=[0.]+$)/, "").replace("-", "−");

function scientific(value, digits) {
  const [mantissa, exponent] = value.toExponential(digits - 1).split("e");
  return `${signed(String(Number(mantissa)))} × ${powerOfTen(Number(exponent))}`;
}

export function fixed(value, decimals) {
  if (!Number.isFinite(value)) return "too large";
  return Math.abs(value) >= 1e5 ? scientific(value, 4) : signed(value.toFixed(decimals));
}

export function significant(value, digits = 3) {
  const size = Math.abs(value);
  if (size >= 1e5 || (size > 0 && size < 1e-4)) return scientific(value, digits);
  return signed(String(Number(value.toPrecision(digits))));
}

export const loss = (value) => fixed(value, value < 10 ? 4 : 2);

export function pair(point, decimals) {
  return `(${point.map((value) => fixed(value, Math.abs(value) < 1000 ? decimals : 0)).join(", ")})`;
}

export const equation = ([w, b]) => `ŷ = ${fixed(w, 4)} x ${b < 0 ? "−" : "+"} ${fixed(Math.abs(b), 4)}`;

export const clamp = (value, [low, high]) => Math.min(high, Math.max(low, value));
