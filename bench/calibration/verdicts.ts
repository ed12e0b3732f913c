// How often the whole pipeline, training included, finds an edge where there is none, and where one was planted.
// `tsx bench/calibration/verdicts.ts [PART…]` runs the named parts, or all. Build first. THREADS=1 keeps it to one core.
import { configure } from "candlenet";
import type { Candles } from "candlenet/candles";
import { evolve } from "candlenet/evolve";
import { sweep } from "candlenet/sweep";
import {
  candleShapeMarket,
  measureOverfitting,
  randomWalk,
  strongPermutationTest,
  walkForward,
} from "candlenet/validate";
import { markdownTable } from "../tables.ts";

const DRIFT = 0.05;

type Market = (seed: number) => Candles;

const walk =
  (drift: number, bars = 5000): Market =>
  (seed) =>
    randomWalk({ seed, drift, bars }).candles;
const WALKS = { "Random walk": walk(0), "Random walk with drift": walk(DRIFT) };
const EDGES = Object.fromEntries(
  (["shadows", "reversal", "body"] as const).map((form) => [
    `Planted edge: ${form}`,
    (seed: number) => candleShapeMarket({ seed, form }).candles,
  ]),
);

let lastSeed = 0;

/** Prints a row of each figure's mean over `runs` markets of a kind, none of which is used twice. */
async function measure(
  markets: Record<string, Market>,
  runs: number,
  trial: (market: Market, seed: number) => Promise<Record<string, boolean | number>>,
): Promise<void> {
  const rows: string[][] = [];
  let names: string[] = [];
  for (const [label, market] of Object.entries(markets)) {
    const found: Record<string, boolean | number>[] = [];
    for (let run = 0; run < runs; run++) found.push(await trial(market, ++lastSeed));
    names = Object.keys(found[0]);
    const mean = (name: string) => found.reduce((sum, figures) => sum + Number(figures[name]), 0) / runs;
    rows.push([label, `${runs}`, ...names.map((name) => `${(100 * mean(name)).toFixed(1)}%`)]);
  }
  console.log(`${markdownTable(["Market", "Runs", ...names], rows)}\n`);
}

async function byEvolve(market: Market, seed: number) {
  const candles = market(seed);
  const evolution = await evolve(candles, { seed });
  const { deflatedSharpe, probability } = measureOverfitting(candles, evolution);
  return {
    Evidence: evolution.verdict?.evidence ?? false,
    "Deflated Sharpe ratio of 95% or more": deflatedSharpe >= 0.95,
    "Mean probability of overfitting": probability ?? NaN,
  };
}

// The nested searches are short, which saves hours. A test's level does not rest on how well the search does.
const PARTS = {
  async evolve() {
    await measure(WALKS, 200, byEvolve);
    await measure(EDGES, 50, byEvolve);
  },
  walkforward: () =>
    measure(WALKS, 200, async (market, seed) => ({
      "Evidence by walk-forward": (await walkForward(market(seed), { seed, passes: 300 })).verdict.evidence,
    })),
  strong: () =>
    measure(
      { "Random walk": walk(0, 2000), "Random walk with drift": walk(DRIFT, 2000) },
      100,
      async (market, seed) => {
        const { pValue } = await strongPermutationTest(market(seed), { seed, passes: 200, permutations: 19 });
        return { "Strong test, p ≤ 0.05": pValue <= 0.05 };
      },
    ),
  sweep: () =>
    measure({ "50 random walks": walk(0), "50 random walks with drift": walk(DRIFT) }, 50, async (market, seed) => {
      const markets = Object.fromEntries(Array.from({ length: 50 }, (_, index) => [index, market(50 * seed + index)]));
      const { verdict, results } = await sweep(markets, { seed, settings: { passes: 100 } });
      return {
        "Evidence by the sweep": verdict.evidence,
        "Evidence without the correction": results.some(
          ({ verdict }) =>
            verdict.pValue <= verdict.level && verdict.netProfit > 0 && verdict.trades >= verdict.minTrades,
        ),
      };
    }),
};

if (process.env.THREADS) configure({ threads: Number(process.env.THREADS) });
const chosen = process.argv.slice(2);
for (const [index, [name, run]] of Object.entries(PARTS).entries()) {
  // A part has the same seeds whether it runs alone or with the others.
  lastSeed = 10_000 * (index + 1);
  if (chosen.length === 0 || chosen.includes(name)) await run();
}
