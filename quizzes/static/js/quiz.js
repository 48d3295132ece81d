// Sends a quiz's forms without a reload. The reply is the quiz's own page, from which the changed parts are taken.

document.addEventListener("submit", async (event) => {
  const form = event.target;
  const quiz = form.closest(".quiz");
  if (!quiz) return;
  event.preventDefault();
  if (form.hasAttribute("aria-busy")) return;
  form.setAttribute("aria-busy", "true");
  try {
    const reply = await fetch(form.action, { method: "POST", body: new URLSearchParams(new FormData(form)) });
    if (reply.headers.get("Content-Type") === "application/json") return say(form, (await reply.json()).detail);
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    if (page.getElementById(quiz.id)) show(quiz, form, page);
    else if (reply.status >= 500) say(form, "The server did not answer. Please try again.");
    else say(form, "That was not saved. You may have been signed out: please reload the page.");
  } catch {
    say(form, "The server cannot be reached. Please check your connection and try again.");
  } finally {
    form.removeAttribute("aria-busy");
  }
});

const questionsOf = (quiz) => [...quiz.querySelectorAll(".question")].map((each) => each.dataset.seen).join();

function show(quiz, form, page) {
  // Replacing no more than needed keeps what is ticked or typed in the other questions.
  const same = form.id && questionsOf(quiz) === questionsOf(page.getElementById(quiz.id));
  for (const id of [...(same ? [form.id, `${quiz.id}-end`] : [quiz.id]), "attempts"]) {
    const [old, fresh] = [document.getElementById(id), page.getElementById(id)];
    if (fresh && (id !== "attempts" || old?.closest(".quiz-page"))) old.replaceWith(fresh);
  }
  const changed = document.getElementById(same ? form.id : quiz.id);
  const news = ["[aria-invalid]", ".open fieldset:enabled:has(+ .question-message) input", ".question-message"];
  const targets = [...news, same ? ".question-verdict" : "h3"].map((selector) => changed.querySelector(selector));
  targets.find(Boolean)?.focus();
}

function say(form, text) {
  form.querySelector(".question-message")?.remove();
  const message = Object.assign(document.createElement("p"), { role: "alert", textContent: text });
  message.className = "notice warning question-message";
  form.querySelector("button").before(message);
}
