// Sends a quiz's forms without a reload, and keeps the quiz up to date. Every reply is the quiz's own page, from which
// the changed parts are taken.

import { keptInBrowser, UNSENT_ANSWER } from "./kept.js";
import { onReturn } from "./returning.js";

const PREVIEW_AFTER_MS = 500;
// Counts answers sent, so that a page fetched before one cannot undo it.
let answersSent = 0;
let previewTimer;

const pageOf = async (reply) => new DOMParser().parseFromString(await reply.text(), "text/html");
const questionsOf = (quiz) => [...quiz.querySelectorAll(".question")];
const askedIn = (quiz) => questionsOf(quiz).map((each) => each.dataset.seen).join();
const draftKey = (form) => `${UNSENT_ANSWER}${form.action} ${form.elements.seen.value}`;

function post(form, more = {}) {
  const body = new URLSearchParams([...new FormData(form), ...Object.entries(more)]);
  return fetch(form.action, { method: "POST", body });
}

document.addEventListener("submit", (event) => {
  if (!event.target.matches(".quiz :is(.question, .quiz-again)")) return;
  event.preventDefault();
  send(event.target);
});

// Only in a first attempt, since an unfinished answer in a later one could take the place of a better one.
document.addEventListener("time-ending", async ({ target }) => {
  const quiz = target.closest(".quiz[data-attempt='1']");
  for (const form of quiz ? questionsOf(quiz) : []) {
    if (new FormData(form).get("response")?.trim()) await send(form);
  }
});

async function send(form) {
  const quiz = form.closest(".quiz");
  if (!quiz || form.hasAttribute("aria-busy")) return;
  form.setAttribute("aria-busy", "true");
  answersSent++;
  try {
    const reply = await post(form);
    if (reply.headers.get("Content-Type") === "application/json") return say(form, (await reply.json()).detail);
    const page = await pageOf(reply);
    if (page.getElementById(quiz.id)) {
      if (reply.ok && form.elements.seen) keptInBrowser.remove(draftKey(form));
      update(quiz.id, page, form);
      focusOnNews(document.getElementById(quiz.id), form);
    } else if (reply.status >= 500) say(form, "The server did not answer. Please try again.");
    else say(form, "That was not saved. You may have been signed out: please reload the page.");
  } catch {
    say(form, "The server cannot be reached. Please check your connection and try again.");
  } finally {
    form.removeAttribute("aria-busy");
    answersSent++;
  }
}

/** Brings a quiz up to date with `page`, and keeps what is ticked or typed in the questions that are still open. */
function update(id, page, sentForm) {
  const [quiz, fresh] = [document.getElementById(id), page.getElementById(id)];
  const replace = (old, next) => old && next && !old.isEqualNode(next) && old.replaceWith(next);
  if (askedIn(quiz) === askedIn(fresh)) {
    const freshQuestions = questionsOf(fresh);
    questionsOf(quiz).forEach((old, position) => {
      const next = freshQuestions[position];
      // The server remembers nothing of a visitor's other answers.
      const hasChanged = quiz.dataset.url && old.dataset.shows !== next.dataset.shows;
      if (hasChanged || old.id === sentForm?.id) old.replaceWith(next);
      if (hasChanged && old.id !== sentForm?.id) showUnsent(old.querySelector("textarea"), next);
    });
    quiz.querySelector("work-standing")?.show(fresh.querySelector("work-standing").outerHTML);
    for (const part of [".quiz-start", ".quiz-end"]) replace(quiz.querySelector(part), fresh.querySelector(part));
  } else {
    quiz.replaceWith(fresh);
  }
  replace(document.querySelector(".quiz-page #attempts"), page.getElementById("attempts"));
  restoreDrafts();
}

function focusOnNews(quiz, form) {
  const same = questionsOf(quiz).find((each) => each.id === form.id && each.dataset.seen === form.dataset.seen);
  const news = ["[aria-invalid]", ".open fieldset:enabled:has(+ .question-message) input", ".question-message"];
  const targets = [...news, same ? ".question-verdict" : "h3"].map((each) => (same ?? quiz).querySelector(each));
  targets.find(Boolean)?.focus();
}

function say(form, text) {
  form.querySelector(".question-message")?.remove();
  const message = Object.assign(document.createElement("p"), { role: "alert", textContent: text });
  message.className = "notice warning question-message";
  form.querySelector("button").before(message);
}

/** Shows what a deadline, another tab or staff have changed. A failure leaves the quiz as it is. */
async function catchUp(quiz) {
  const before = answersSent;
  const page = await fetch(quiz.dataset.url).then(pageOf).catch(() => null);
  const isSettled = before === answersSent && !document.querySelector(".quiz [aria-busy]");
  if (isSettled && page?.getElementById(quiz.id)) update(quiz.id, page);
}

const catchUpAll = () => document.querySelectorAll(".quiz[data-url]").forEach(catchUp);
document.addEventListener("standing-changed", catchUpAll);
onReturn(catchUpAll);

// Written answers: the draft outlives its tab, and its preview follows the typing.

async function preview(form) {
  const typed = form.elements.response.value;
  const page = await post(form, { preview: "" }).then(pageOf).catch(() => null);
  const fresh = page?.getElementById(form.id)?.querySelector(".question-preview");
  if (fresh && typed === form.elements.response.value) form.querySelector(".question-preview").replaceWith(fresh);
}

/** A deadline or another tab can take a field away while it holds text that was never sent. */
function showUnsent(field, question) {
  if (!field || field.value === field.defaultValue || question.querySelector("textarea")) return;
  const text = Object.assign(document.createElement("textarea"), { value: field.value, readOnly: true, rows: 6 });
  const label = Object.assign(document.createElement("label"), { className: "question-written" });
  label.append("This text was not sent from this tab", text);
  question.append(label);
}

function restoreDrafts() {
  for (const field of document.querySelectorAll(".question textarea[name]")) {
    const draft = keptInBrowser.get(draftKey(field.form));
    if (draft === null || draft === field.value) continue;
    field.value = draft;
    preview(field.form);
  }
}
restoreDrafts();

document.addEventListener("input", ({ target }) => {
  if (!target.matches(".question textarea")) return;
  if (target.value) keptInBrowser.set(draftKey(target.form), target.value);
  else keptInBrowser.remove(draftKey(target.form));
  clearTimeout(previewTimer);
  previewTimer = setTimeout(() => preview(target.form), PREVIEW_AFTER_MS);
});
