/** `--report` and `--trades`, for every command that tests a model. */
import { resolve } from "node:path";
import { type Command, Option } from "commander";
import { writeFileAtomically } from "../node/files.ts";
import { tradesToCsv } from "../report/csv.ts";
import { renderReport } from "../report/render.ts";
import type { Report } from "../report/report.ts";
import { addFlags } from "./flags.ts";
import { checkOutput } from "./output-file.ts";

/** The flags of {@link addReportFlags}. */
export interface ReportFlags {
  report?: string;
  trades?: string;
}

export function addReportFlags(command: Command): void {
  addFlags(command, "Reports:", [
    new Option("--report <file.html>", "save the verdict, charts and metrics as one page"),
    new Option("--trades <file.csv>", "save every trade"),
  ]);
}

/**
 * Refuses bad paths before any work is done. Returns a function that writes the files and says so; it builds the report
 * only if one is wanted.
 *
 * @param others The other files that the command reads or writes.
 */
export async function prepareReports(flags: ReportFlags, others: readonly string[]) {
  const files = [
    { name: "report", path: flags.report, write: renderReport },
    { name: "trades", path: flags.trades, write: tradesToCsv },
  ].flatMap(({ path, ...file }) => (path === undefined ? [] : [{ ...file, path }]));
  const taken = others.map((path) => resolve(path));
  for (const { path } of files) {
    await checkOutput(path, others);
    if (taken.includes(resolve(path))) throw new Error(`Cannot write ${path}: it is another output of this command`);
    taken.push(resolve(path));
  }
  return async (build: () => Report): Promise<string> => {
    if (files.length === 0) return "";
    const report = build();
    for (const { path, write } of files) await writeFileAtomically(path, write(report));
    return files.map(({ name, path }) => `Saved the ${name} as ${path}.`).join("\n");
  };
}
