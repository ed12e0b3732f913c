// The `train` command on a real file, with curiosity on and off: hold-out results, time and memory.
// `tsx bench/learning/holdout.ts FILE [FLAG…]` passes the flags on. Build first. SEEDS is in support.ts.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { benchPath } from "../environment.ts";
import { figure } from "../tables.ts";
import { seeds, startTable } from "./support.ts";

const REPORT_USAGE = `data:text/javascript,process.on("exit",()=>console.error(JSON.stringify(process.resourceUsage())))`;

function runTrain(args: string[]) {
  const started = performance.now();
  const command = ["--import", REPORT_USAGE, benchPath("../dist/cli.js"), "train", ...args, "--json"];
  const { status, stdout, stderr } = spawnSync(process.execPath, command, { encoding: "utf8" });
  if (status !== 0) throw new Error(stderr);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(stderr.slice(stderr.lastIndexOf("{")));
  const usage = [(performance.now() - started) / 1000, (userCPUTime + systemCPUTime) / 1e6, (maxRSS * 1024) / 1e6];
  return { ...JSON.parse(stdout), usage };
}

const results = ["Profit in sample", "Hold-out profit", "Hold-out trades", "Evidence"];
const row = startTable("Seed", "Curiosity", ...results, "Seconds", "Processor seconds", "MB");
const folder = mkdtempSync(join(tmpdir(), "candlenet-"));
try {
  for (const seed of seeds(5)) {
    for (const [label, flag] of Object.entries({ on: "--curiosity", off: "--no-curiosity" })) {
      const flags = [flag, "--seed", `${seed}`, "--out", join(folder, "agent.nnw")];
      const { inSample, outOfSample, verdict, usage } = runTrain([...process.argv.slice(2), ...flags]);
      const profits = [inSample, outOfSample].map(({ netProfit }) => netProfit.toFixed(0));
      row(seed, label, ...profits, outOfSample.trades, verdict.evidence ? "yes" : "no", ...usage.map(figure));
    }
  }
} finally {
  rmSync(folder, { recursive: true });
}
