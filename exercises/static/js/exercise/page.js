// The exercise page: joins the editor, reports and history, and sends runs and submissions.

import { attachEditor } from "../editor.js";
import { onReturn } from "../returning.js";
import { attachEditing } from "./editing.js";
import { attachHistory, showHistory } from "./history.js";
import { marksFor } from "./marks.js";
import { explain, isSaying, say, unsay } from "./messages.js";
import { ReportPanel } from "./reports.js";
import { ask, askWithRetries, post, randomId } from "./server.js";

const ASK_AGAIN_AFTER = 4000;

const byId = (id) => document.getElementById(id);
const setup = JSON.parse(byId("setup").textContent);
const { url, owner } = setup;
const form = byId("workspace");
const layout = document.querySelector(".exercise-layout");
const sideBySide = matchMedia("(min-width: 960px) and (min-height: 500px)");
const editor = attachEditor(form.elements.code, { onSubmit: submit, onRun: run, fill: true });

// The student's newest submission, from any tab or device, as a report's state.
let latest = setup.latest;
// The submission that is on its way, or whose answer never came: {code, key, isOnItsWay, isInDoubt}. Sending the same
// code again repeats its key, so that it counts once.
let unanswered = null;
let isRunning = false;
let wantsAnotherRun = false;
// These count requests, so that a slow answer cannot replace a newer one.
let reportsAskedFor = 0;
let progressAskedFor = 0;

function showPanel(name) {
  layout.dataset.panel = name;
  for (const link of layout.querySelectorAll(".panels a")) {
    link.ariaCurrent = sideBySide.matches && link.hash === `#${name}` ? "true" : null;
  }
}

function showActivity() {
  const code = editor.getValue();
  const { isOnItsWay, isInDoubt } = code === unanswered?.code ? unanswered : {};
  byId("unsubmitted").hidden = code === (latest?.code ?? setup.starter) || Boolean(isOnItsWay);
  // The page knows only the latest submission's code, and this may be an earlier one's.
  const notSubmitted = latest ? "Not your last submission" : "Not submitted";
  byId("unsubmitted").textContent = isInDoubt ? "Not confirmed" : notSubmitted;
  byId("run").textContent = isRunning ? "Running…" : "Run";
  byId("submit").textContent = unanswered?.isOnItsWay ? "Submitting…" : "Submit";
}

/** An older submission's report marks only its own code: a line that looks the same may have been mended since. */
function showMarks() {
  const [state, code] = [reports.state, editor.getValue()];
  const applies = state && (state.isRun || state.id >= latest?.id || state.code === code);
  editor.setMarks(applies ? marksFor(state, code) : []);
}

function onReportChange(before) {
  showMarks();
  // A location that comes late must not scroll the editor away from where the student is typing.
  if (reports.state.code === editor.getValue()) editor.scrollToMarks();
  if (before?.awaits === "verdict" && reports.state.awaits !== "verdict") refreshProgress().catch(ignore);
}

function present(state) {
  showPanel("report");
  reports.show(state);
  if (!sideBySide.matches) byId("report").scrollIntoView({ block: "start" });
}

/** What the page does unasked fails in silence, and is done again at the next occasion. */
function ignore(trouble) {
  if (!trouble.kind || trouble.kind === "other-person") explain(trouble);
}

async function refreshProgress() {
  const mine = ++progressAskedFor;
  const progress = await ask(`${url}history/?owner=${owner}`);
  unsay("unreachable", "signed-out");
  if (mine === progressAskedFor) {
    document.querySelector("work-standing").show(progress.standing);
    showHistory(progress.history);
  }
  if (isNews(progress.latest)) await takeUpSubmission(progress.latest.url);
}

/** A submission that is on its way brings its own answer. */
const isNews = (submission) => submission?.id > (latest?.id ?? 0) && !unanswered?.isOnItsWay;

/** Another tab has submitted, or the answer to this one's submission was lost. */
async function takeUpSubmission(reportUrl) {
  const asked = reportsAskedFor;
  const state = await ask(reportUrl);
  if (!isNews(state)) return;
  latest = state;
  if (state.code === unanswered?.code) {
    unanswered = null;
    unsay("doubt");
    present(state);
  } else if (asked === reportsAskedFor) reports.show(state);
  showActivity();
}

function catchUp() {
  for (const request of [drafts.catchUp(), refreshProgress(), reports.refresh()]) request.catch(ignore);
}

/** Asks the site again while the page shows something that only it can settle. */
async function checkOpenQuestions() {
  const doubted = unanswered?.isInDoubt && unanswered;
  const awaitsOtherVerdict = reports.state?.awaits !== "verdict" && document.querySelector(".history .waiting");
  if (document.hidden || !(doubted || awaitsOtherVerdict || isSaying("unreachable"))) return;
  await refreshProgress();
  if (doubted !== unanswered || !doubted?.isInDoubt) return;
  doubted.isInDoubt = false;
  showActivity();
  say("The site has not received that submission. Press Submit again.", { tone: "error", topic: "doubt" });
}

/** Waits for no run, since a deadline may be near. */
async function submit() {
  const code = editor.getValue();
  if (unanswered?.code !== code) unanswered = { code, key: randomId() };
  const sent = unanswered;
  if (sent.isOnItsWay) return;
  const mine = ++reportsAskedFor;
  Object.assign(sent, { isOnItsWay: true, isInDoubt: false });
  wantsAnotherRun = false;
  unsay();
  showActivity();
  const answer = await askWithRetries(url, new URLSearchParams({ code, key: sent.key, owner })).catch((trouble) => trouble);
  sent.isOnItsWay = false;
  if (answer.kind === "unreachable") {
    sent.isInDoubt = true;
    say("No answer came, so this may not have been submitted. The page keeps checking.", { tone: "warning", topic: "doubt" });
    return showActivity();
  }
  if (unanswered === sent) unanswered = null;
  if (answer instanceof Error) explain(answer);
  else {
    if (!(latest?.id > answer.id)) latest = answer;
    if (mine === reportsAskedFor) present(answer);
    drafts.save();
  }
  showActivity();
  refreshProgress().catch(ignore);
}

/** The site runs one at a time for each person, so a second run waits for the first. */
async function run() {
  wantsAnotherRun = isRunning;
  if (isRunning) return say("Your last run has not finished. This one starts when it has.", { topic: "waiting" });
  const mine = ++reportsAskedFor;
  isRunning = true;
  unsay();
  showActivity();
  const answer = await post(`${url}run/`, { code: editor.getValue(), owner }).catch((trouble) => trouble);
  isRunning = false;
  showActivity();
  if (wantsAnotherRun) return run();
  if (mine !== reportsAskedFor) return;
  if (answer instanceof Error) explain(answer);
  else present(answer);
}

const reports = new ReportPanel(setup.latest, { onChange: onReportChange, onTrouble: explain });
const { drafts, replaceCode } = attachEditing({ form, editor, setup, onSetAside: () => refreshProgress().catch(ignore) });

attachHistory({
  owner,
  onOpen(state) {
    reportsAskedFor++;
    present(state);
    byId("report").focus({ preventScroll: true });
  },
  onRestore: (code, time) => replaceCode(code, `Restored your code of ${time}.`),
  onTrouble: explain,
});

form.elements.code.addEventListener("input", () => {
  showActivity();
  showMarks();
});
// The second click of a double click sends nothing.
byId("run").onclick = (event) => void (event.detail < 2 && run());
byId("submit").onclick = (event) => {
  event.preventDefault();
  if (event.detail < 2) submit();
};
for (const link of layout.querySelectorAll(".panels a")) {
  link.onclick = (event) => {
    if (!sideBySide.matches) return;
    event.preventDefault();
    showPanel(link.hash.slice(1));
    document.querySelector(link.hash).focus({ preventScroll: true });
  };
}
sideBySide.onchange = () => showPanel(layout.dataset.panel);
onReturn(catchUp);
setInterval(() => checkOpenQuestions().catch(ignore), ASK_AGAIN_AFTER);
document.addEventListener("standing-changed", () => {
  unsay("time", "refused");
  catchUp();
});
document.addEventListener("time-running-out", ({ detail }) => {
  if (byId("unsubmitted").hidden) return;
  say(`${detail} The code in the editor is not your last submission.`, { tone: "warning", topic: "time" });
});

showPanel(layout.dataset.panel);
showActivity();
showMarks();
drafts.recover().catch(ignore);
