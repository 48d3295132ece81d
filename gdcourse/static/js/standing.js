// <work-standing>: a student's points, times and attempts, and the clock of a timed test. It asks the site again when
// the reader returns and when a deadline passes. It fires `standing-changed`, `time-running-out` with a warning, and
// `time-ending` in the last seconds.

import { onReturn } from "./returning.js";

const WARN_AT_MINUTES = [1, 5];
const LAST_SECONDS = 5;
const RETRY_AFTER = 15_000;

/** The site sends seconds from now, since the computer's own clock may be wrong. */
const momentIn = (seconds) => (seconds ? Date.now() + seconds * 1000 : Infinity);

function asClock(seconds) {
  const [hours, ...rest] = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  return [...(hours ? [hours] : []), ...rest.map((each) => String(each).padStart(2, "0"))].join(":");
}

class WorkStanding extends HTMLElement {
  #shownHtml;
  #asksAt;
  #endsAt;
  #warnedAt = Infinity;
  #isEnding = false;
  #requests = 0;
  #leaving;
  #announcer = Object.assign(document.createElement("p"), { className: "visually-hidden", role: "status" });

  connectedCallback() {
    this.#leaving = new AbortController();
    const { signal } = this.#leaving;
    onReturn(() => this.refresh(), { signal });
    const ticking = setInterval(() => this.#tick(), 250);
    // The clock follows the reader once its own place has scrolled away.
    const observer = new IntersectionObserver((seen) => this.classList.toggle("scrolled-past", seen.at(-1).boundingClientRect.top < 0), { threshold: 1 });
    observer.observe(this);
    signal.onabort = () => {
      clearInterval(ticking);
      observer.disconnect();
    };
    this.#take(this.cloneNode(true));
  }

  disconnectedCallback() {
    this.#leaving.abort();
  }

  async refresh() {
    const mine = ++this.#requests;
    this.#asksAt = Math.max(this.#asksAt, Date.now() + RETRY_AFTER);
    const answer = await fetch(this.dataset.url).then((response) => response.json()).catch(() => null);
    if (mine !== this.#requests || !answer?.standing) return;
    if (this.show(answer.standing)) this.dispatchEvent(new Event("standing-changed", { bubbles: true }));
  }

  /** Takes the site's newer HTML for this element, and says whether the reader sees a change. */
  show(html) {
    this.#requests++;
    return this.#take(new DOMParser().parseFromString(html, "text/html").querySelector("work-standing"));
  }

  #take(fresh) {
    // A whole class shares a deadline, so its pages do not all ask in the same instant.
    this.#asksAt = momentIn(fresh.dataset.secondsUntilChange) + 300 + Math.random() * 2000;
    this.#endsAt = momentIn(fresh.dataset.secondsLeft);
    const isChange = fresh.innerHTML !== this.#shownHtml;
    if (isChange) {
      this.innerHTML = this.#shownHtml = fresh.innerHTML;
      this.append(this.#announcer);
    }
    this.#tick();
    return isChange;
  }

  #tick() {
    if (Date.now() > this.#asksAt && !document.hidden) this.refresh();
    const clock = this.querySelector("[role=timer]");
    if (!clock) return;
    const seconds = Math.max(0, (this.#endsAt - Date.now()) / 1000);
    clock.textContent = seconds ? `${asClock(seconds)} left` : "Time is up";
    const minutes = WARN_AT_MINUTES.find((each) => seconds <= each * 60) ?? Infinity;
    clock.classList.toggle("running-out", minutes < Infinity);
    if (minutes < this.#warnedAt && seconds) {
      this.#announcer.textContent = `Less than ${minutes === 1 ? "a minute is" : `${minutes} minutes are`} left.`;
      this.dispatchEvent(new CustomEvent("time-running-out", { bubbles: true, detail: this.#announcer.textContent }));
    }
    this.#warnedAt = minutes;
    const wasEnding = this.#isEnding;
    this.#isEnding = seconds > 0 && seconds <= LAST_SECONDS;
    if (this.#isEnding && !wasEnding) this.#announceEnding();
  }

  /** Asks the site first, since staff may have given more minutes. */
  async #announceEnding() {
    await this.refresh();
    if (this.#isEnding) this.dispatchEvent(new Event("time-ending", { bubbles: true }));
  }
}

customElements.define("work-standing", WorkStanding);
