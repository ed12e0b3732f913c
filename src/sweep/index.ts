/**
 * Many files, seeds and settings, on one machine or many.
 *
 * @module candlenet/sweep
 */

export type { Grid } from "./grid.ts";
export type { JobResult, Task } from "./job.ts";
export type { CorrectedVerdict, Standing, Sweep, SweepFailure, SweepResult } from "./leaderboard.ts";
export type { Settings } from "./settings.ts";
export { type SweepOptions, sweep } from "./sweep.ts";
export { sweepToCsv, sweepToHtml } from "./tables.ts";
export { type QueueWorker, serveQueue, type WorkerOptions } from "./worker.ts";
