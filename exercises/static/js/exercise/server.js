// Talking to the site, with every failure turned into one that can be told to a student.

/** `kind` is "unreachable" (no answer), "unavailable" (the site said why not), "signed-out", "other-person" or "refused". */
class Trouble extends Error {
  constructor(kind, message) {
    super(message);
    this.kind = kind;
    this.isWorthRetrying = kind === "unreachable" || kind === "unavailable";
  }
}

const TIME_LIMIT = 30_000;
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
export const randomId = () => [...crypto.getRandomValues(new Uint32Array(3))].map((each) => each.toString(36)).join("");

// Signing in again, even in another tab, changes the token, so the one in the page goes stale.
const csrfToken = () =>
  document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? document.querySelector("[name=csrfmiddlewaretoken]").value;

/** A GET, or with a `body` a POST. Resolves to the answer's JSON. */
export async function ask(url, body, options = {}) {
  const headers = { Accept: "application/json", ...(body && { "X-CSRFToken": csrfToken() }) };
  const request = { method: body ? "POST" : "GET", body, headers, redirect: "manual", ...options };
  const stop = new AbortController();
  setTimeout(() => stop.abort(), TIME_LIMIT);
  options.signal?.addEventListener("abort", () => stop.abort(), { signal: stop.signal });
  const response = await fetch(url, { ...request, signal: stop.signal }).catch(() => null);
  if (!response) throw new Trouble("unreachable", "The site cannot be reached. Check your connection, and try again.");
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  if (response.type === "opaqueredirect" || (response.status === 403 && !answer?.detail)) {
    throw new Trouble("signed-out", "Your sign-in has expired.");
  }
  if (response.status === 412) throw new Trouble("other-person", "Somebody else has signed in.");
  if (answer?.detail) throw new Trouble(response.status >= 500 ? "unavailable" : "refused", answer.detail);
  if (response.status === 404) throw new Trouble("refused", "This exercise is no longer open to you.");
  if (response.status === 413) throw new Trouble("refused", "That is too large to send.");
  throw new Trouble("unreachable", "The site is not answering properly. Try again in a moment.");
}

/** A POST of `fields` as a form. */
export const post = (url, fields, options) => ask(url, new URLSearchParams(fields), options);

/** Only for requests that are safe to repeat. */
export async function askWithRetries(url, body) {
  for (const wait of [300, 1000]) {
    try {
      return await ask(url, body);
    } catch (trouble) {
      if (!trouble.isWorthRetrying) throw trouble;
      await pause(wait);
    }
  }
  return ask(url, body);
}
