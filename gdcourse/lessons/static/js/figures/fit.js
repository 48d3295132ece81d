// A line that the reader fits to the apartments by hand.

import { APARTMENTS } from "./apartments.js";
import { equation, fixed, loss } from "./numbers.js";
import { Plot, whenResized } from "./plot.js";
import { bowlOf, meanSquaredError } from "./regression.js";

const BEST = bowlOf(APARTMENTS).floor;

class FitFigure extends HTMLElement {
  connectedCallback() {
    this.oninput = () => this.draw();
    this.draw();
    whenResized(this, () => this.draw());
  }

  draw() {
    const [w, b] = [...this.querySelectorAll("input")].map((slider) => slider.valueAsNumber);
    const plot = new Plot(this.querySelector(".plot"), {
      x: { range: [0, 92], title: "Area (m²)" },
      y: { range: [-1.5, 20], title: "Rent (million VND)" },
      label: `The ten apartments, and the line ${equation([w, b])}.`,
    });
    for (const [x, y] of APARTMENTS) {
      plot.line([[x, y], [x, w * x + b]], "best");
      plot.mark([x, y], "disc", "example");
    }
    plot.line(plot.x.map((x) => [x, w * x + b]), "walked");

    const error = meanSquaredError(APARTMENTS, [w, b]);
    const above = APARTMENTS.filter(([x, y]) => y > w * x + b).length;
    const remark = error <= 1.01 * BEST ? "That is within 1% of the best!" : `Rents above the line: ${above} of 10.`;
    this.querySelector("[data-reading=w]").textContent = fixed(w, 3);
    this.querySelector("[data-reading=b]").textContent = fixed(b, 2);
    this.querySelector("[data-reading=story]").textContent = `MSE ${loss(error)}. ${remark}`;
  }
}

customElements.define("fit-figure", FitFigure);
