// <code-cell>: a lesson's script, which a signed-in reader can edit, run and reset.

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
    if ("pending" in this.output.dataset) this.#show(fetchOutput(this.dataset.url), "Output");
    if (!this.textarea) return;
    for (const action of ["edit", "reset", "run"]) {
      this.querySelector(`[data-action=${action}]`).addEventListener("click", () => this[action]());
    }
    const kept = sessionStorage.getItem(this.dataset.url);
    if (kept !== null) {
      this.textarea.value = kept;
      this.#openEditor();
      this.#say("Output of the original code. Run yours to see its own.");
    }
    addEventListener("pagehide", () => this.#keep());
  }

  get code() {
    return this.#editor ? this.#editor.getValue() : this.textarea.value;
  }

  async edit() {
    await this.#openEditor();
    this.#editor.focus();
  }

  reset() {
    this.textarea.value = this.textarea.defaultValue;
    this.#editor?.setValue(this.textarea.defaultValue);
    this.#keep();
    this.#show(fetchOutput(this.dataset.url), "Output");
  }

  async run() {
    if (this.#running) return;
    this.#running = true;
    this.#keep();
    const csrfmiddlewaretoken = document.querySelector("[name=csrfmiddlewaretoken]").value;
    const body = new URLSearchParams({ code: this.code, csrfmiddlewaretoken });
    await this.#show(fetchOutput(this.dataset.url, { method: "POST", body }), "Output of your run");
    this.#running = false;
  }

  #openEditor() {
    this.querySelector("pre.code").hidden = true;
    this.querySelector(".editing").hidden = false;
    return (this.opening ??= import("./editor.js").then(async ({ attachEditor }) => {
      this.#editor = await attachEditor(this.textarea, { onSubmit: () => this.run() });
    }));
  }

  #keep() {
    if (this.code === this.textarea.defaultValue) sessionStorage.removeItem(this.dataset.url);
    else sessionStorage.setItem(this.dataset.url, this.code);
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
    this.#editor?.markError(Number(error?.dataset.line) || null, error?.querySelector("strong").textContent);
  }
}

customElements.define("code-cell", CodeCell);
