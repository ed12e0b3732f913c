import { existsSync } from "node:fs";
import { defineConfig } from "tsup";

const subpaths = [
  "candles",
  "backtest",
  "validate",
  "evolve",
  "rl",
  "live",
  "export",
  "report",
  "node",
  "webgpu",
  "sweep",
];
const present = (entries: string[][]) => Object.fromEntries(entries.filter(([, path]) => existsSync(path)));
const libraries = present([["index", "src/index.ts"], ...subpaths.map((name) => [name, `src/${name}/index.ts`])]);
// Workers are found by name beside the chunk that starts them, so every file lands in one folder.
const programs = present([
  ["cli", "src/cli/main.ts"],
  ["kernel-worker", "src/runtime/kernel-worker.ts"],
  ["job-worker", "src/jobs/job-worker.ts"],
]);

// Splitting gives all subpaths one engine, and so one heap and one Tensor class.
const common = { target: "es2022", splitting: true, removeNodeProtocol: false, dts: { entry: libraries } } as const;

export default defineConfig([
  { ...common, format: "esm", entry: { ...libraries, ...programs } },
  { ...common, format: "cjs", entry: libraries, shims: true },
]);
