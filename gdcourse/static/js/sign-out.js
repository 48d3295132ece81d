// Signing out leaves nothing of the person in the browser: no stored text, and no open tab that shows their work.

import { forgetEverything, keptInBrowser, UNSENT_ANSWER } from "./kept.js";

const { signInUrl, signOutUrl, storageKey } = document.body.dataset;
const tabs = new BroadcastChannel("signed-out");
const WARNING = "Some of your code could not be saved to your account, and signing out removes it from this browser. Sign out anyway?";
const ANSWER_WARNING = "You have not sent a written answer to a quiz, and signing out removes it from this browser. Sign out anyway?";

function leave() {
  forgetEverything();
  document.dispatchEvent(new Event("signed-out"));
  location.replace(signInUrl);
}

tabs.onmessage = ({ data }) => data === storageKey && leave();

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (new URL(form.getAttribute("action") ?? "", location).pathname !== signOutUrl) return;
  event.preventDefault();
  if (keptInBrowser.keys().some((key) => key.startsWith(UNSENT_ANSWER)) && !confirm(ANSWER_WARNING)) return;
  if (keptInBrowser.keys().length) {
    const isSaved = await import("./exercise/unsent.js").then(({ deliverAllUnsent }) => deliverAllUnsent()).then(() => true, () => false);
    if (!isSaved && !confirm(WARNING)) return;
  }
  // The other tabs may leave only once the sign-in has ended, or they would come straight back.
  const answer = await fetch(signOutUrl, { method: "POST", body: new FormData(form), redirect: "manual" }).catch(() => null);
  if (answer?.type !== "opaqueredirect") return form.submit();
  tabs.postMessage(storageKey);
  leave();
});
