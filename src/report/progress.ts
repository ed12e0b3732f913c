import { SCORE_PER_MISSING_TRADE } from "../backtest/criteria.ts";
import type { SearchResult } from "../evolve/search.ts";
import type { Evaluation } from "../rl/trading/run.ts";
import { chart, line, sampleReadings, spanAxis, valueAxis } from "./chart.ts";
import { count, money } from "./format.ts";
import { type Html, html, section } from "./html.ts";

/** How one figure moved as training went on. */
export interface Progress {
  name: string;
  /** What the work is counted in. */
  unit: string;
  points: [work: number, figure: number][];
}

export function searchProgress(history: SearchResult["history"]): Progress[] {
  const scored = history.filter(({ best }) => best > SCORE_PER_MISSING_TRADE && best < Infinity);
  const name = "The best score on the training bars. It can only rise, even on noise.";
  return [{ name, unit: "passes", points: scored.map(({ passes, best }) => [passes, best]) }];
}

export function agentProgress(history: readonly Evaluation[]): Progress[] {
  const follow = (name: string, figure: "profit" | "loss"): Progress => ({
    name,
    unit: "steps",
    points: history.flatMap(({ steps, [figure]: value }) => (value === null ? [] : [[steps, value]])),
  });
  return [
    follow("Net profit on the validation bars, which pick the weights.", "profit"),
    follow("The quantile loss.", "loss"),
  ];
}

export function progressSection(curves: readonly Progress[]): Html {
  const charts = curves.filter(({ points }) => points.length > 0).map(progressChart);
  return section("Training progress", charts.length === 0 && "Training ended with no score to show.", charts);
}

function progressChart({ name, unit, points }: Progress): Html {
  const [total, last] = points[points.length - 1];
  const x = spanAxis(0, total, (work) => `${count(Math.round(work))}${work === total ? ` ${unit}` : ""}`);
  const y = valueAxis([points.map(([, figure]) => figure)], 4);
  const plot = chart({
    label: name,
    height: 140,
    x,
    y,
    shapes: line(
      "fitted",
      points.map(([work, figure]) => `${x.at(work)},${y.at(figure)}`),
    ),
    marks: html`<circle class="trade fitted" cx="100%" cy="${y.at(last)}%" r="3"/>`,
    readings: sampleReadings(total, (at) => {
      const [work, figure] = points.find(([work]) => work > at) ?? points[0];
      return `${count(work)} ${unit}  ${money(figure)}`;
    }),
  });
  return html`<p class="note">${name}</p>${plot}`;
}
