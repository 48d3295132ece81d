// The exercise page: joins the editor, drafts, reports and history.

import { attachEditor } from "../editor.js";
import { Drafts, randomId } from "./drafts.js";
import { finishedReport, showReport, shownReport } from "./reports.js";
import { ask, askPatiently } from "./server.js";

const byId = (id) => document.getElementById(id);
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

const setup = JSON.parse(byId("setup").textContent);
const form = byId("workspace");
const bench = document.querySelector(".bench");
const historyList = document.querySelector(".history");
const url = form.getAttribute("action");
const owner = form.elements.owner.value;
const sideBySide = matchMedia("(min-width: 960px) and (min-height: 500px)");
const editor = attachEditor(form.elements.code, { onSubmit: submit, onRun: run, fill: true });

let submitted = setup.submitted;
// The submission whose answer never came. Sending the same code again repeats its key, so that it counts once.
let unanswered = null;
let isBusy = false;

function showPanel(name) {
  bench.dataset.panel = name;
  for (const link of bench.querySelectorAll(".panels a")) {
    link.ariaCurrent = sideBySide.matches && link.hash === `#${name}` ? "true" : null;
  }
}

function say(text, kind = "", ...controls) {
  const notice = make("p", { className: `notice ${kind}`, textContent: `${text} ` });
  notice.append(...controls);
  byId("message").replaceChildren(notice);
}

const hush = () => byId("message").replaceChildren();

function explain(trouble) {
  if (trouble.kind === "other-person") return location.reload();
  if (!trouble.kind) throw trouble;
  if (trouble.kind !== "signed-out") return say(trouble.message, "error");
  if (byId("sign-in-again")) return;
  const link = make("a", { id: "sign-in-again", href: url, textContent: "Sign in again" });
  say(`${trouble.message} Your code is kept in this browser.`, "warning", link);
}

function showSaving(status) {
  const words = { saved: "Draft saved", saving: "Saving…", paused: "Kept in this browser only" };
  byId("saving").textContent = words[status] ?? (status.kind === "unreachable" ? "Offline: kept in this browser" : words.paused);
  if (status.kind && status.kind !== "unreachable") explain(status);
  if (status === "saved" && byId("sign-in-again")) hush();
}

function showRival(code) {
  byId("rival").hidden = code === null;
  byId("rival").querySelector("pre").textContent = code;
}

function markUnsubmitted() {
  byId("unsubmitted").hidden = editor.getValue() === (submitted ?? setup.starter);
}

/** A report's line numbers hold only for the code that it is about. */
function markError(code) {
  const report = shownReport();
  const line = code === editor.getValue() && Number(report?.dataset.errorLine);
  const lastWords = report?.querySelector(".traceback")?.textContent.trim().split("\n").at(-1);
  editor.markError(line || null, lastWords?.slice(0, 200));
}

function replaceCode(code, message) {
  const before = editor.getValue();
  editor.setValue(code);
  const undo = make("button", { type: "button", className: "link", textContent: "Undo" });
  undo.onclick = () => {
    replaceCode(before, "Undone.");
    editor.focus();
  };
  say(message, "", ...(code === before ? [] : [undo]));
  form.scrollIntoView({ block: "nearest" });
}

async function refreshProgress() {
  const { standing, history } = await ask(`${url}history/?owner=${owner}`);
  byId("standing").innerHTML = standing;
  historyList.innerHTML = history;
}

async function waitForReport(sentAt) {
  const waiting = shownReport();
  const state = await finishedReport(waiting, sentAt);
  if (waiting.isConnected) {
    showReport(state.report);
    markError(state.code);
  }
  await refreshProgress();
}

function present({ report, code }, sentAt) {
  showPanel("report");
  showReport(report);
  markError(code);
  if (!sideBySide.matches) byId("report").scrollIntoView({ block: "start" });
  if (shownReport().dataset.again) waitForReport(sentAt).catch(explain);
}

/** One request at a time. The button keeps its focus, which `disabled` would take away. */
async function whileBusy(button, action) {
  if (isBusy) return;
  isBusy = true;
  button.ariaDisabled = "true";
  hush();
  await action().catch(explain).finally(() => {
    isBusy = false;
    button.ariaDisabled = null;
  });
}

function submit() {
  return whileBusy(byId("submit"), async () => {
    const code = editor.getValue();
    if (unanswered?.code !== code) unanswered = { code, key: randomId() };
    const sentAt = performance.now();
    const state = await askPatiently(url, new URLSearchParams({ ...unanswered, owner }));
    [unanswered, submitted] = [null, code];
    present(state, sentAt);
    markUnsubmitted();
    drafts.save();
    // The report is shown already, and the rest of the page catches up with the next one.
    refreshProgress().catch(() => {});
  });
}

function run() {
  return whileBusy(byId("run"), async () => {
    present(await ask(`${url}run/`, new URLSearchParams({ code: editor.getValue(), owner })));
  });
}

function upload(file) {
  return whileBusy(byId("choose"), async () => {
    const body = new FormData();
    // One byte past the limit is enough for the server to say that it is too large.
    body.append("file", file.slice(0, setup.largestFile + 1), file.name);
    const { code } = await ask(`${url}upload/`, body);
    replaceCode(code, `${file.name} is in the editor. Submit it when you are ready.`);
  });
}

async function onHistoryClick(event) {
  const control = event.target.closest("a, button");
  if (!control || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const { show, restore, older } = control.dataset;
  const item = control.closest("li");
  if (show) {
    present(await ask(show));
    byId("report").focus({ preventScroll: true });
  } else if (restore) {
    replaceCode((await ask(restore)).code, `Restored your code of ${item.querySelector("time").textContent}.`);
  } else {
    const { history } = await ask(`${url}history/?before=${older}&owner=${owner}`);
    if (!item.isConnected) return;
    item.insertAdjacentHTML("afterend", history);
    item.nextElementSibling.querySelector("a")?.focus();
    item.remove();
  }
}

// Not the editor's value: on a slow connection, typing can begin before this script does.
const saved = form.elements.code.defaultValue;
const drafts = new Drafts({ ...setup, url: `${url}draft/`, owner, saved, editor, onStatus: showSaving, onRival: showRival });

form.elements.code.addEventListener("input", () => {
  drafts.edited();
  markUnsubmitted();
});
form.onsubmit = (event) => {
  event.preventDefault();
  submit();
};
byId("run").onclick = run;
byId("choose").onclick = () => byId("file").click();
byId("file").onchange = async ({ target }) => {
  if (target.files.length) await upload(target.files[0]);
  target.value = "";
};
byId("reset").onclick = ({ target }) => {
  target.closest("details").open = false;
  replaceCode(setup.starter, "The starter is back in the editor.");
  editor.focus();
};
byId("take-rival").onclick = () => {
  replaceCode(byId("rival").querySelector("pre").textContent, "The other version is in the editor.");
  drafts.settle();
  editor.focus();
};
byId("keep-mine").onclick = () => {
  drafts.settle();
  editor.focus();
};
historyList.onclick = (event) => void onHistoryClick(event).catch(explain);
for (const link of bench.querySelectorAll(".panels a")) {
  link.onclick = (event) => {
    if (!sideBySide.matches) return;
    event.preventDefault();
    showPanel(link.hash.slice(1));
    document.querySelector(link.hash).focus({ preventScroll: true });
  };
}
sideBySide.onchange = () => showPanel(bench.dataset.panel);

showPanel(bench.dataset.panel);
markUnsubmitted();
markError(submitted);
if (shownReport()?.dataset.again) waitForReport().catch(explain);
