import { availableParallelism } from "node:os";
import { geometricMean } from "simple-statistics";
import type { Capacity } from "./capacity.ts";
import { contestants } from "./contestants.ts";
import type { Row } from "./race.ts";
import { encoderTraining, labelOf } from "./workloads.ts";

/** A column's heading and its cell for a row. A column with no cells is left out. */
type Column = [heading: string, cell: (row: Row) => string | undefined];

const threeDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

export function figure(value: number): string {
  return threeDigits.format(value);
}

export function markdownTable(headings: string[], rows: (string | undefined)[][]): string {
  const rule = headings.map((_, column) => (column === 0 ? "---" : "---:"));
  return [headings, rule, ...rows].map((cells) => `| ${cells.map((cell) => cell ?? "–").join(" | ")} |`).join("\n");
}

function fastestPeer({ results }: Row) {
  return contestants
    .filter(({ name, side }) => side === "javascript" && results.has(name))
    .map(({ name }) => ({ name, ...results.get(name) }) as { name: string; median: number })
    .sort((a, b) => a.median - b.median)[0];
}

/** How many times faster `ours` is than `rival`, which is the fastest JavaScript peer unless named. */
function speedUp(row: Row, ours: string, rival = fastestPeer(row)?.name): number | undefined {
  const [ourResult, rivalResult] = [row.results.get(ours), row.results.get(rival)];
  return ourResult && rivalResult && rivalResult.median / ourResult.median;
}

const times = (ratio?: number) => (ratio === undefined ? undefined : `${figure(ratio)}×`);

function timeCell(name: string): Column[1] {
  return ({ results }) => {
    const result = results.get(name);
    return result && figure(result.median);
  };
}

const summary: Column[] = [
  ["1 thread, ms", timeCell("candlenet-1")],
  ["All cores, ms", timeCell("candlenet-all")],
  [
    "Fastest JavaScript peer, ms",
    (row) => fastestPeer(row) && `${figure(fastestPeer(row).median)} ${fastestPeer(row).name}`,
  ],
  ["vs peer, 1 thread", (row) => times(speedUp(row, "candlenet-1"))],
  ["vs peer, all cores", (row) => times(speedUp(row, "candlenet-all"))],
  ["vs PyTorch, 1 thread", (row) => times(speedUp(row, "candlenet-1", "pytorch-1"))],
  ["vs PyTorch, all cores", (row) => times(speedUp(row, "candlenet-all", "pytorch-all"))],
];

function shareOfPeak({ gigaflops }: Capacity): Column {
  return [
    "Share of SIMD peak, 1 thread",
    ({ results }) => {
      const { operations, median = 0 } = results.get("candlenet-1") ?? {};
      return operations ? `${Math.round(operations / median / 1e4 / gigaflops)}%` : undefined;
    },
  ];
}

/** What the times on one thread and on all cores say of sixteen cores, by Amdahl's law. */
export function projection(subject: string, alone: number, together: number): string {
  const cores = availableParallelism();
  if (cores === 1) return "";
  const serial = Math.max(0, ((cores * together) / alone - 1) / (cores - 1));
  return (
    `${subject} is ${times(alone / together)} as fast on ${cores} threads as on one, a serial share of ${Math.round(100 * serial)}%. ` +
    `Projected, not measured: ${times(1 / (serial + (1 - serial) / 16))} on 16 cores.`
  );
}

function encoderScaling(rows: Row[]): string {
  const results = rows.find(({ workload }) => workload === encoderTraining)?.results;
  const [alone, together] = ["candlenet-1", "candlenet-all"].map((name) => results?.get(name)?.median);
  return alone && together ? projection("F's training step", alone, together) : "";
}

const details: Column[] = [
  ...contestants
    .filter(({ name }) => !name.startsWith("candlenet"))
    .map(({ name }): Column => [`${name}, ms`, timeCell(name)]),
  ["js-backend vs tfjs-plain", (row) => times(speedUp(row, "js-backend", "tfjs-plain"))],
];

function tableOf(rows: Row[], allColumns: Column[]): string {
  const columns = allColumns.filter(([, cell]) => rows.some(cell));
  if (columns.length === 0) return "";
  return markdownTable(
    ["Workload", ...columns.map(([heading]) => heading)],
    rows.map((row) => [labelOf(row.workload), ...columns.map(([, cell]) => cell(row))]),
  );
}

function trainingMeans(rows: Row[]): string {
  const training = rows.filter(({ workload }) => workload.task === "train");
  const means = Object.entries({ "candlenet-1": "one thread", "candlenet-all": "all cores" }).flatMap(
    ([name, words]) => {
      const ratios = training.map((row) => speedUp(row, name) ?? 0);
      return ratios.length > 0 && ratios.every(Boolean) ? [`${times(geometricMean(ratios))} on ${words}`] : [];
    },
  );
  return means.length > 0
    ? `Training rows against the fastest JavaScript peer, geometric mean: ${means.join(", ")}.`
    : "";
}

/** The rows as Markdown: our times and ratios, every other contestant's times, and what went wrong. */
export function report(rows: Row[], capacity: Capacity): string {
  const notes = rows.flatMap(({ workload, notes }) => notes.map((note) => `- ${labelOf(workload)}: ${note}`));
  const parts = [
    tableOf(rows, [...summary, shareOfPeak(capacity)]),
    `One core's measured limits: ${figure(capacity.gigaflops)} GFLOP/s of 128-bit SIMD, and ${figure(capacity.gigabytesPerSecond)} GB/s reading 22 MB.`,
    trainingMeans(rows),
    encoderScaling(rows),
    tableOf(rows, details),
    notes.join("\n"),
  ];
  return parts.filter(Boolean).join("\n\n");
}
