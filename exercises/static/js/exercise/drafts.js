// Keeps the editor's text on the server. Text that has not arrived there waits on a shelf in the browser, under a name
// that only its author's page knows, and leaves the browser as soon as it has arrived.

import { ask } from "./server.js";

const SAVE_AFTER = 700;
const RETRY_AFTER = 4000;

export const randomId = () => [...crypto.getRandomValues(new Uint32Array(3))].map((each) => each.toString(36)).join("");

/** Storage may be full or forbidden. Says whether `action` worked. */
function stored(action) {
  try {
    action(localStorage);
    return true;
  } catch {
    return false;
  }
}

export class Drafts {
  #tab = randomId();
  #timer = null;
  #sending = false;
  #isShelved = true;
  // Other versions of the code, which wait for the student to choose: {code, revision} or {code, key}.
  #rivals = [];

  /** `onStatus` gets "saved", "saving", "paused" or a Trouble, and `onRival` another version's code or null. */
  constructor({ url, owner, shelf, draft, saved, editor, onStatus, onRival }) {
    Object.assign(this, { url, owner, saved, editor, onStatus, onRival, prefix: `draft:${shelf}:` });
    this.base = this.revision = draft.revision;
    this.#unshelve(draft);
    addEventListener("online", () => this.save());
    addEventListener("focus", () => this.#catchUp());
    document.addEventListener("visibilitychange", () => (document.hidden ? this.save() : this.#catchUp()));
    addEventListener("beforeunload", (event) => this.#isUnsaved && !this.#isShelved && event.preventDefault());
  }

  get #isUnsaved() {
    return this.editor.getValue() !== this.saved;
  }

  edited() {
    this.#shelve();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.save(), SAVE_AFTER);
    if (!this.trouble) this.#tell();
  }

  async save() {
    clearTimeout(this.#timer);
    if (this.#sending || !this.#isUnsaved || this.#rivals.some((rival) => rival.revision)) return;
    const code = this.editor.getValue();
    const revision = ++this.revision;
    const body = new URLSearchParams({ code, revision, base: this.base, tab: this.#tab, owner: this.owner });
    // Until the answer comes, nobody knows what the server holds.
    this.saved = null;
    this.#sending = true;
    try {
      // Browsers finish a request after its page has closed only if it is small.
      const standing = await ask(this.url, body, { keepalive: String(body).length < 60_000 });
      this.trouble = null;
      if (standing.tab === this.#tab || standing.code === code) this.#follow(standing.revision, code);
      else this.#offer(standing);
    } catch (trouble) {
      this.trouble = trouble;
    }
    this.#sending = false;
    this.#shelve();
    this.#tell();
    if (this.trouble?.kind === "refused") return;
    this.#timer = setTimeout(() => this.save(), this.trouble ? RETRY_AFTER : SAVE_AFTER);
  }

  /** Ends the question about the first rival. The caller has put the chosen version in the editor. */
  settle() {
    const { code, revision, key } = this.#rivals.shift();
    if (revision) this.#follow(revision, code);
    this.edited();
    if (key) stored((storage) => storage.removeItem(key));
    this.onRival(this.#rivals[0]?.code ?? null);
  }

  #follow(revision, code) {
    this.base = revision;
    this.revision = Math.max(this.revision, revision);
    this.saved = code;
  }

  #offer(rival) {
    this.#rivals.push(rival);
    this.onRival(this.#rivals[0].code);
  }

  #tell() {
    const waiting = this.#rivals.some((rival) => rival.revision) ? "paused" : "saving";
    this.onStatus(this.#isUnsaved ? (this.trouble ?? waiting) : "saved");
  }

  /** On coming back to this tab, takes up what was written elsewhere meanwhile. */
  async #catchUp() {
    if (this.#isUnsaved) return this.save();
    try {
      const standing = await ask(`${this.url}?owner=${this.owner}`);
      if (this.#isUnsaved || standing.revision <= this.base) return;
      this.#follow(standing.revision, standing.code);
      this.editor.setValue(standing.code);
    } catch (trouble) {
      if (trouble.kind === "other-person") this.onStatus(trouble);
    }
  }

  #shelve() {
    const key = this.prefix + this.#tab;
    const entry = JSON.stringify({ code: this.editor.getValue(), base: this.base });
    this.#isShelved = stored((storage) => (this.#isUnsaved ? storage.setItem(key, entry) : storage.removeItem(key)));
  }

  /** Takes up what earlier tabs could not send: silently if nothing has been written since, and otherwise by asking. */
  #unshelve(draft) {
    stored((storage) => {
      for (const key of Object.keys(storage).filter((each) => each.startsWith(this.prefix))) {
        const { code, base } = JSON.parse(storage.getItem(key));
        const follows = base === draft.revision || key === this.prefix + draft.tab;
        if (follows && !this.#isUnsaved) this.editor.setValue(code);
        if (code === this.editor.getValue()) storage.removeItem(key);
        else this.#offer({ code, key });
      }
    });
    if (this.#isUnsaved) this.edited();
  }
}
