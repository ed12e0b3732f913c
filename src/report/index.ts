/**
 * The HTML report and CSV exports.
 *
 * @module candlenet/report
 */

export { aboutFile } from "./about-file.ts";
export { toCsv, tradesToCsv } from "./csv.ts";
export { type Content, type Html, html, section, table } from "./html.ts";
export { type Page, renderPage } from "./page.ts";
export type { TrainingHistory } from "./progress.ts";
export { mountProgress, mountReport, renderReport } from "./render.ts";
export { backtestReport, type Report, type ReportOptions, trainingReport, walkForwardReport } from "./report.ts";
