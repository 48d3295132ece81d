import { finishedReport, showReport, shownReport } from "./reports.js";

if (shownReport().dataset.again) {
  finishedReport(shownReport()).then(({ report }) => showReport(report), () => location.reload());
}
