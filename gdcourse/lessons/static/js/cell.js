// <code-cell>: a lesson's script, which a signed-in reader can edit, run and reset.

import { attachEditor } from "./editor.js";

const UNREACHABLE = "The server could not be reached. Your code is still here: try again.";

/** The server's HTML for an output, waiting while it answers "not yet". Throws a sentence for the reader. */
async function fetchOutput(url, options) {
  const response = await fetch(url, options).catch(() => Promise.reject(new Error(UNREACHABLE)));
  if (response.status === 202) {
    await new Promise((resume) => setTimeout(resume, 250));
    return fetchOutput(url, options);
  }
  if (response.ok) return response.text();
  const refusal = await response.json().catch(() => ({}));
  throw new Error(refusal.detail ?? "That did not run. Reload the page and try again: this tab keeps your edits.");
}

class CodeCell extends HTMLElement {
  #editor = null;
  // Counts requests, so that a slow answer cannot replace a newer one.
  #latest = 0;
  #running = false;

  connectedCallback() {
    this.output = this.querySelector(".output");
    this.textarea = this.querySelector("textarea");
    const kept = this.textarea && sessionStorage.getItem(this.dataset.url);
    const title = kept === null ? "Output" : "Output of the original code";
    if ("pending" in this.output.dataset) this.#show(fetchOutput(this.dataset.url), title);
    else this.#say(title);
    if (!this.textarea) return;
    for (const action of ["edit", "reset", "run"]) {
      this.querySelector(`[data-action=${action}]`).addEventListener("click", () => this[action]());
    }
    if (kept !== null) {
      this.textarea.value = kept;
      this.#openEditor();
    }
    this.textarea.addEventListener("input", () => this.#keep());
    this.querySelector("pre.code").addEventListener("click", () => getSelection().isCollapsed && this.edit());
  }

  edit() {
    this.#openEditor();
    this.#editor.focus();
  }

  reset() {
    this.#editor?.setValue(this.textarea.defaultValue);
    this.#show(fetchOutput(this.dataset.url), "Output");
  }

  async run() {
    if (this.#running) return;
    this.#running = true;
    const csrfmiddlewaretoken = document.querySelector("[name=csrfmiddlewaretoken]").value;
    const body = new URLSearchParams({ code: this.textarea.value, csrfmiddlewaretoken });
    await this.#show(fetchOutput(this.dataset.url, { method: "POST", body }), "Output of your run");
    this.#running = false;
    if (this.contains(document.activeElement)) this.output.scrollIntoView({ block: "nearest" });
  }

  #openEditor() {
    this.querySelector("pre.code").hidden = true;
    this.querySelector(".editing").hidden = false;
    this.#editor ??= attachEditor(this.textarea, { onSubmit: () => this.run() });
  }

  #keep() {
    if (this.textarea.value === this.textarea.defaultValue) sessionStorage.removeItem(this.dataset.url);
    else sessionStorage.setItem(this.dataset.url, this.textarea.value);
  }

  #say(text) {
    this.querySelector(".result [role=status]").textContent = text;
  }

  async #show(answer, title) {
    const mine = ++this.#latest;
    this.#say("Running…");
    this.output.ariaBusy = "true";
    const result = await answer.catch((error) => error);
    if (mine !== this.#latest) return;
    if (result instanceof Error) {
      const notice = { className: "notice warning", textContent: result.message };
      this.output.replaceChildren(Object.assign(document.createElement("p"), notice));
    } else {
      this.output.innerHTML = result;
    }
    this.output.ariaBusy = null;
    this.#say(result instanceof Error ? "Not run" : title);
    const error = this.output.querySelector("[data-line]");
    this.#editor?.markError(Number(error?.dataset.line) || null, error?.dataset.kind);
  }
}

customElements.define("code-cell", CodeCell);
