import { SCORE_PER_MISSING_TRADE } from "../backtest/criteria.ts";
import type { SearchResult } from "../evolve/search.ts";
import { chart, line, sampleReadings, spanAxis, valueAxis } from "./chart.ts";
import { count, money } from "./format.ts";
import { type Html, html, section } from "./html.ts";

/** How a score moved as training went on. */
export interface Progress {
  /** What the score is. */
  note: string;
  /** What the work is counted in. */
  unit: string;
  points: [work: number, score: number][];
}

export function searchProgress(history: SearchResult["history"]): Progress {
  return {
    note: "The best score on the training bars. It can only rise, so its rise is no sign of an edge.",
    unit: "passes",
    points: history.filter(({ best }) => best > SCORE_PER_MISSING_TRADE).map(({ passes, best }) => [passes, best]),
  };
}

export function progressSection({ note, unit, points }: Progress): Html {
  const known = points.filter(([, score]) => Number.isFinite(score));
  if (known.length === 0) return section("Training progress", "No model earned a score.");
  const total = known[known.length - 1][0];
  const x = spanAxis(0, total, (work) => `${count(Math.round(work))}${work === total ? ` ${unit}` : ""}`);
  const y = valueAxis([known.map(([, score]) => score)], 4);
  const readings = sampleReadings(total, (at) => {
    const [work, score] = known.find(([work]) => work > at) ?? known[0];
    return `${count(work)} ${unit}  ${money(score)}`;
  });
  const shapes = line(
    "fitted",
    known.map(([work, score]) => `${x.at(work)},${y.at(score)}`),
  );
  const marks = html`<circle class="trade fitted" cx="100%" cy="${y.at(known[known.length - 1][1])}%" r="3"/>`;
  return section(
    "Training progress",
    note,
    chart({ label: "Training progress", height: 150, x, y, shapes, marks, readings }),
  );
}
