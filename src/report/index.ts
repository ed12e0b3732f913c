/**
 * The HTML report and CSV exports.
 *
 * @module candlenet/report
 */

export { aboutFile } from "./about-file.ts";
export { tradesToCsv } from "./csv.ts";
export type { TrainingHistory } from "./progress.ts";
export { mountProgress, mountReport, renderReport } from "./render.ts";
export { backtestReport, type Report, type ReportOptions, trainingReport, walkForwardReport } from "./report.ts";
