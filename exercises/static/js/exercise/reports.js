// The report panel: shows a report, says it aloud, and waits for one that is not ready.

import { ask, pause } from "./server.js";

const panel = document.getElementById("report");
const announcer = document.getElementById("announcer");

export const shownReport = () => panel.querySelector(".report");

export function showReport(html) {
  panel.innerHTML = html;
  panel.scrollTop = 0;
  const parts = [...panel.querySelectorAll(".verdict, .score, .lead")].map((part) => part.textContent.trim());
  // A new node, so that the same verdict twice is still spoken twice.
  announcer.replaceChildren(Object.assign(document.createElement("span"), { textContent: parts.join(". ") }));
}

/** Asks until the report that `waiting` stands in for is ready, and resolves to `{report, code}`. */
export async function finishedReport(waiting, sentAt = performance.now()) {
  for (;;) {
    // The longer it has taken, the longer the queue, and asking often would only slow that down.
    const waited = performance.now() - sentAt;
    await pause(Math.max(Math.min(waited + 50, 5000), Math.min(waited / 2, 120_000)));
    const state = await ask(waiting.dataset.again).catch((trouble) => {
      if (trouble.kind === "signed-out") throw trouble;
    });
    if (!state) continue;
    const fresh = new DOMParser().parseFromString(state.report, "text/html").querySelector(".report");
    if (!fresh.dataset.again) return state;
    waiting.querySelector(".lead").textContent = fresh.querySelector(".lead").textContent;
  }
}
