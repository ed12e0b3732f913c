/** How much of a search's fit is luck, as `evolve` shows it. */
import type { Command } from "commander";
import type { Candles } from "../candles/candles.ts";
import { requireInteger } from "../common/checks.ts";
import type { Evolution, EvolveOptions } from "../evolve/evolve.ts";
import { count, decimal, percent } from "../report/format.ts";
import { MOST_PERMUTATIONS, measureOverfitting, strongPermutationTest } from "../validate/search-checks.ts";
import { addFlags, toNumber } from "./flags.ts";
import { section } from "./format.ts";
import { clearProgress, progressBar } from "./progress.ts";

export function addPermutationsFlag(command: Command): void {
  const flag = command.createOption(
    "--permutations <n>",
    "also rerun the search on this many shuffled markets, such as 99",
  );
  // It is checked here, or a slip would come to light only after the search.
  addFlags(command, "Genetic search:", [
    flag.argParser((text) => requireInteger("permutations", toNumber(text), 1, MOST_PERMUTATIONS)),
  ]);
}

/** The figures for `--json`. The strong test runs only if `permutations` asks for it. */
export async function checkSearch(
  candles: Candles,
  evolution: Evolution,
  options: EvolveOptions & { permutations?: number },
) {
  const show = progressBar();
  const onProgress = ({ done, total }: { done: number; total: number }) =>
    show(done / total, `${count(done)} of ${count(total)} searches for the permutation test`);
  const strongTest = options.permutations ? await strongPermutationTest(candles, { ...options, onProgress }) : null;
  clearProgress();
  return { overfitting: measureOverfitting(candles, evolution), strongTest };
}

export function searchChecksBlock({ overfitting, strongTest }: Awaited<ReturnType<typeof checkSearch>>): string {
  const { deflatedSharpe, trials, probability } = overfitting;
  const sentences = [
    `Deflated Sharpe ratio: ${percent(deflatedSharpe, 0)} that the fit beats the luckiest of ${count(trials.count)} tries; look for 95%.`,
  ];
  if (probability !== null) {
    sentences.push(
      `Probability of backtest overfitting: ${percent(probability, 0)}; noise gives 50% on average, and varies widely.`,
    );
  }
  if (strongTest) {
    const { pValue, score, shuffledScores } = strongTest;
    const asGood = shuffledScores.filter((other) => other >= score).length;
    sentences.push(
      `Strong permutation test: the search did as well on ${count(asGood)} of ${count(shuffledScores.length)} ` +
        `shuffled markets (p = ${decimal(pValue, 3)}).`,
    );
  }
  return section("Overfitting on the training bars (the hold-out decides)", sentences);
}
