// The marking page: its keys, the running total, comments on lines, and the claim that keeps colleagues off this work.

const RENEW_CLAIM_MS = 2 * 60_000;

const form = document.getElementById("marking");
const items = [...form.querySelectorAll("[name=items]")];
const wholeComment = form.elements["line-0"];
const lineNumber = document.getElementById("line-number");
const nothingTicked = document.getElementById("nothing-ticked");
let isUnsaved = "unsaved" in form.dataset;

function total() {
  const sum = items.reduce((sum, item) => sum + item.checked * item.dataset.points, Number(form.dataset.start));
  return Math.round(100 * Math.min(Math.max(sum, 0), form.dataset.most)) / 100;
}

function showTotal() {
  document.getElementById("total").value = total();
}

function commentOn(number) {
  const line = form.querySelector(`[data-line="${Number(number)}"]`);
  if (!line) return;
  if (!line.querySelector("textarea")) {
    const box = Object.assign(wholeComment.cloneNode(), { id: "", name: `line-${line.dataset.line}`, value: "" });
    box.setAttribute("aria-label", line.dataset.label ?? `Comment on line ${line.dataset.line}`);
    line.append(box);
  }
  line.querySelector("textarea").focus();
}

function saveAndNext() {
  // One Enter too many must not give the next student 0 unseen.
  const isBlank = Number(form.dataset.most) > 0 && !total() && !isUnsaved && !items.some((item) => item.checked);
  if (isBlank && nothingTicked?.hidden) nothingTicked.hidden = false;
  else document.getElementById("save")?.click();
}

function pressInField(event) {
  const { key, target } = event;
  if (key === "Escape") target.blur();
  if (key !== "Enter" || target.matches("textarea")) return;
  event.preventDefault();
  if (target === lineNumber) {
    commentOn(lineNumber.value);
    lineNumber.value = "";
  } else if (target.closest(".add-item")) form.elements["add-item"].click();
}

function pressKey(event) {
  const key = event.key.toLowerCase();
  const field = { c: wholeComment, l: lineNumber }[key];
  const control = [...form.querySelectorAll("[data-key]")].find((each) => each.dataset.key === key);
  if (key === "enter" && !event.target.matches("a, button, summary")) saveAndNext();
  else if (field) field.focus();
  else if (control) control.click();
  else return;
  event.preventDefault();
}

document.addEventListener("keydown", (event) => {
  // The report beside the form may have fields of its own.
  if (event.repeat || event.isComposing || (event.target.matches("textarea, input") && !form.contains(event.target))) return;
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) saveAndNext();
  else if (event.target.matches("textarea, input:not([type=checkbox])")) pressInField(event);
  else if (!(event.ctrlKey || event.metaKey || event.altKey)) pressKey(event);
});

form.addEventListener("click", ({ target }) => {
  if (target.matches("[data-line] > button")) commentOn(target.parentElement.dataset.line);
});
// It opens here and not after the click, so that the very next key goes into the field and ticks no item.
form.querySelector(".add-item summary")?.addEventListener("click", (event) => {
  event.preventDefault();
  event.target.closest("details").toggleAttribute("open");
  form.elements["new-text"].focus();
});
form.addEventListener("input", ({ target }) => {
  if (target.form === form) isUnsaved = true;
  if (nothingTicked) nothingTicked.hidden = true;
  showTotal();
});
form.addEventListener("submit", ({ submitter }) => {
  if (submitter?.name !== "skip") isUnsaved = false;
});
addEventListener("beforeunload", (event) => isUnsaved && event.preventDefault());

async function renewClaim() {
  const headers = { "X-CSRFToken": form.elements.csrfmiddlewaretoken.value };
  // If this fails, the save still refuses to overwrite a colleague's mark.
  const reply = await fetch(form.dataset.claim, { method: "POST", headers }).catch(() => null);
  if (!reply?.ok || reply.redirected) return;
  const { colleague } = await reply.json();
  const notice = document.getElementById("colleague");
  notice.querySelector("strong").textContent = colleague;
  notice.hidden = !colleague;
}

showTotal();
if (form.dataset.claim) {
  renewClaim();
  setInterval(renewClaim, RENEW_CLAIM_MS);
}
