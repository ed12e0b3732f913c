// Times the training steps of B to E in Chromium, beside the JavaScript peers that can train. It loads from dist, so
// build first. Arguments choose workloads: `tsx bench/browser/run.ts B D`.
import { type Contestant, contestants } from "../contestants.ts";
import { execute, installPeers } from "../environment.ts";
import { type Row, race } from "../race.ts";
import { figure, markdownTable } from "../tables.ts";
import { labelOf, workloads } from "../workloads.ts";

const SECONDS = 1;
const ids = process.argv.length > 2 ? process.argv.slice(2) : ["B", "C", "D", "E"];

// Every library has one thread on a plain page, and may use all cores on a cross-origin isolated one.
const entrants = contestants
  .filter(({ name }) => ["candlenet-all", "tfjs-wasm", "jax-js"].includes(name))
  .flatMap((contestant) =>
    (["plain", "isolated"] as const).map(
      (page): Contestant => ({ ...contestant, page, name: `${contestant.name.replace("-all", "")}, ${page}` }),
    ),
  );

function cellsOf({ workload, results }: Row): string[] {
  const timeOf = ({ name }: Contestant) => results.get(name)?.median ?? Number.NaN;
  const [plain, isolated] = entrants.filter(({ side }) => side === "ours").map(timeOf);
  const peers = entrants.filter(({ side }) => side !== "ours");
  // On an isolated page a peer may also do without its threads.
  const [plainPeer, anyPeer] = [peers.filter(({ page }) => page === "plain"), peers].map((some) =>
    Math.min(...some.map(timeOf)),
  );
  const ratios = [plainPeer / plain, anyPeer / isolated].map((ratio) => `${figure(ratio)}×`);
  return [labelOf(workload), ...entrants.map(timeOf).map(figure), ...ratios];
}

installPeers();
const rows = workloads
  .filter(({ id, task }) => task === "train" && ids.includes(id))
  .map((workload) => race(workload, entrants, SECONDS));
const headings = ["Workload", ...entrants.map(({ name }) => `${name}, ms`), "vs peers, plain", "vs peers, isolated"];
console.log(markdownTable(headings, rows.map(cellsOf)));
for (const { workload, notes } of rows) for (const note of notes) console.log(`- ${labelOf(workload)}: ${note}`);
console.log(`\n${execute("chromium", ["--version"])}`);
