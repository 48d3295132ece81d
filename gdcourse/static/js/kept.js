// Text that a page keeps in the browser. Each person has keys of their own, which signing out removes.

const prefix = `${document.body.dataset.storageKey}:`;
let hasSignedOut = false;

/** Storage may be full or forbidden, and then gives `otherwise`. */
function attempt(action, otherwise) {
  try {
    return action();
  } catch {
    return otherwise;
  }
}

function keptIn(storage) {
  return {
    get: (key) => attempt(() => window[storage].getItem(prefix + key), null),
    /** Says whether the text was stored. */
    set: (key, text) => !hasSignedOut && attempt(() => window[storage].setItem(prefix + key, text) ?? true, false),
    remove: (key) => attempt(() => window[storage].removeItem(prefix + key)),
    keys: () =>
      attempt(() => Object.keys(window[storage]), [])
        .filter((key) => key.startsWith(prefix))
        .map((key) => key.slice(prefix.length)),
  };
}

// The start of the key of a quiz's written answer that has not been sent.
export const UNSENT_ANSWER = "answer:";

export const keptInTab = keptIn("sessionStorage");
export const keptInBrowser = keptIn("localStorage");

/** Removes all that this person keeps, and stores nothing more from this page. */
export function forgetEverything() {
  hasSignedOut = true;
  for (const kept of [keptInTab, keptInBrowser]) kept.keys().forEach(kept.remove);
}
