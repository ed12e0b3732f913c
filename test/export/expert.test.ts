import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { BUILT_IN_FEATURES } from "../../src/candles/features/definitions.ts";
import {
  computeFeatures,
  defaultRecipe,
  patternFeatures,
  registerFeature,
  sliceCandles,
  toCandles,
} from "../../src/candles/index.ts";
import { backtestTrader, decide, loadTrader } from "../../src/evolve/index.ts";
import { exportTrader } from "../../src/export/index.ts";
import { Dense, LayerNorm, sequential } from "../../src/index.ts";
import { createTrader } from "../../src/live/index.ts";
import { HOUR, walk, walkRows } from "../candles/bars.ts";
import { agentTrader, barsOf, candleTrader, presetTrader } from "../live/traders.ts";
import { compileExpert, hasCompiler } from "./terminal.ts";

const folder = mkdtempSync(join(tmpdir(), "candlenet-"));
afterAll(() => rmSync(folder, { recursive: true }));

// A flat stretch gives candles with no range, and indicators with nothing to divide by.
const rows = walkRows(900);
const flat = Array.from({ length: 30 }, () => [0, ...Array(4).fill(rows[399][4]), 1]);
const candles = toCandles(rows.toSpliced(400, 0, ...flat).map((row, bar) => row.with(0, rows[0][0] + bar * HOUR)));
/** The last bar never closes in the terminal. */
const closed = candles.length - 1;
const trading = { units: 2, spread: 0.5, stopLoss: 3, takeProfit: 4.5 };

const compile = (model, to = "mql5", change?) => compileExpert(folder, exportTrader(model, { to }).files, change);
const sourceOf = (model, options) => new TextDecoder().decode(exportTrader(model, options).files[0].bytes);
const lazy = (create, value?) => () => (value ??= create());

function expectSameTrades(found, trades) {
  const line = ({ side, units, entryBar, entryPrice, exitBar, exitPrice, reason }) => {
    const exit = exitBar === undefined || reason === "end" ? "open" : `${exitBar} ${exitPrice.toFixed(6)}`;
    return `${side} ${units.toFixed(6)} ${entryBar} ${entryPrice.toFixed(6)} ${exit}`;
  };
  expect(trades.length).toBeGreaterThan(20);
  expect(found.map(line)).toEqual(trades.toSorted((a, b) => a.entryBar - b.entryBar).map(line));
}

/** Features bit for bit, outputs to 1e-4, and then the same signals and the same orders. */
function expectSameTrading(log, model, { values, width, warmUp }) {
  const trader = loadTrader(model);
  const { actions, outputs, outputNames } = decide(trader, candles);
  const first = createTrader(model).warmUpBars;
  expect(log.alerts).toEqual([]);
  const features = log.bars.slice(warmUp).flatMap((bar) => [...bar.features]);
  expect(features.findIndex((value, index) => value !== values[warmUp * width + index])).toBe(-1);
  expect(features).toHaveLength((closed - warmUp) * width);
  const found = log.bars.slice(first).flatMap((bar) => bar.outputs);
  const errors = found.map((value, index) => Math.abs(value - outputs[first * outputNames.length + index]));
  expect(Math.max(...errors)).toBeLessThan(1e-4);
  expect(log.bars.slice(first).map(({ action }) => action)).toEqual(actions.slice(first, closed));
  expectSameTrades(log.trades, backtestTrader(trader, candles).trades);
}

const shapes = { values: patternFeatures(candles), width: 4, warmUp: 0 };
const candleModel = candleTrader(candles, { trading, symbol: "TEST" });

describe.skipIf(!hasCompiler).concurrent.each([
  ["mql5", { requote: 10004, timeout: 10012 }],
  ["mql4", { requote: 138, timeout: 128 }],
])("the candle network in %s, compiled as C++", (to, codes) => {
  const expert = lazy(() => compile(candleModel, to));
  const run = async (settings, series = candles) => (await expert())(series, settings);
  const { trades } = backtestTrader(loadTrader(candleModel), candles);

  it("computes, decides and trades as the backtest does", async () => {
    expectSameTrading(await run(), candleModel, shapes);
  });

  it("leaves a stranger's position alone", async () => {
    expectSameTrades((await run({ STRANGER: 1 })).trades, trades);
  });

  it("trades neither on history nor on the bars that it missed", async () => {
    const start = trades[5].entryBar;
    const { requests } = await run({ START: start, OFFLINE_FROM: 600, OFFLINE_TO: 700 });
    expect(requests[0].bar).toBeGreaterThan(start);
    expect(requests.filter(({ bar }) => bar === 700).length).toBeLessThanOrEqual(2);
  });

  it("keeps within the symbol's volume, and never rounds up", async () => {
    expect((await run({ MAX_LOTS: 0.01 })).trades[0].units).toBe(1);
    const log = await run({ MIN_LOTS: 0.1 });
    expect(log.requests).toEqual([]);
    expect(log.alerts[0]).toContain("below the minimum");
  });

  it("sends a requoted order again after a pause, but never one that timed out", async () => {
    const bar = trades[0].entryBar;
    const seconds = ({ requests }) => requests.filter((request) => request.bar === bar).map(({ second }) => second);
    const requoted = await run({ FAILURES: 1, FAILURE: codes.requote });
    expect(seconds(requoted)).toEqual([0, 15]);
    expectSameTrades(requoted.trades, trades);
    const timedOut = await run({ FAILURES: 1, FAILURE: codes.timeout });
    expect(seconds(timedOut)).toEqual([0]);
    expect(timedOut.alerts).toEqual([expect.stringContaining(`code ${codes.timeout}`)]);
  });

  it("does not reverse while the old position is open, and closes it on the next bar", async () => {
    const { requests, bars } = await run();
    const reverses = ({ bar, ticket }, index) => ticket && requests[index + 1].bar === bar;
    const at = requests.findIndex((request, index) => reverses(request, index) && bars[request.bar].action === "wait");
    const { bar, ticket } = requests[at];
    const log = await run({ FAILURES_FROM: at, FAILURES: 1, FAILURE: codes.timeout });
    expect(log.requests.filter((request) => request.bar === bar)).toEqual([requests[at]]);
    expect(log.trades.find((trade) => trade.ticket === ticket).exitBar).toBe(bar + 1);
  });

  it("says so when automated trading is off", async () => {
    expect((await run({ TRADE_ALLOWED: 0 })).alerts).toEqual([expect.stringContaining("automated trading is off")]);
  });

  it("refuses another timeframe", async () => {
    expect(await run({ PERIOD: 900 })).toMatchObject({ bars: [], alerts: [expect.stringContaining("timeframe H1")] });
  });

  it.runIf(to === "mql5")("works on a netting account and in each filling mode", async () => {
    for (const FILLING of [0, 2, 3]) expectSameTrades((await run({ HEDGING: 0, FILLING })).trades, trades);
    const log = await run({ HEDGING: 0, STRANGER: 1 });
    expect(log.requests).toEqual([]);
    expect(log.alerts[0]).toContain("would merge");
  });
});

describe.skipIf(!hasCompiler).concurrent("Expert Advisors compiled as C++", () => {
  it("refuse to trade when a weight is off by 0.01", async () => {
    const nudge = (source) => source.replace(/(?<=WEIGHTS\[63\] = \{\s+)/, "0.01 + ");
    const log = await (await compile(candleModel, "mql5", nudge))(candles);
    expect(log).toMatchObject({ requests: [], alerts: [expect.stringContaining("self-test failed")] });
  });

  it("hold other dense networks, size by the deposit, and keep a symbol's name as text", async () => {
    const layers = ["relu", "sigmoid", "leakyRelu"].map((activation) => new Dense({ units: 6, activation }));
    const model = [...layers, new Dense({ units: 3, activation: "softmax" })]
      .reduce((builder, layer) => builder.add(layer), sequential({ input: [4], seed: 3 }))
      .build();
    model.setWeights(model.getWeights().map((weight) => 4 * weight));
    const symbol = '金"); abort(); /* \\\n#import "x.dll" %s\\';
    const bytes = candleTrader(candles, { model, symbol, threshold: 0.5, trading: { deposit: 1e5, spread: 0.5 } });
    const log = await (await compile(bytes))(candles);
    expect(log.alerts).toEqual([
      `candlenet: the model was trained on ${symbol.replace("\n", " ")}, but this chart is TEST.`,
    ]);
    expect(log.bars.map(({ action }) => action)).toEqual(decide(loadTrader(bytes), candles).actions.slice(0, closed));
    expect(log.trades.length).toBeGreaterThan(0);
    for (const { units, entryPrice } of log.trades) expect(units).toBeCloseTo(Math.floor(1e5 / entryPrice));
  });

  const names = Object.keys(BUILT_IN_FEATURES).filter((name) => name !== "column");
  const features = [
    ...names.map((name) => ({ name })),
    { name: "macdSignal", settings: { fast: 3, slow: 7, signal: 4 }, perAtr: 5, scale: -2 },
    { name: "direction", scale: 3 },
  ];

  it.each([
    ["metatrader", "position", trading],
    ["talib", "original", { ...trading, stacking: true }],
  ])("give a recurrent agent every feature of the %s dialect, and its %s account", async (dialect, account, terms) => {
    const recipe = { dialect, features };
    const model = agentTrader(candles, { recipe, account, trading: terms });
    const run = await compile(model);
    expectSameTrading(await run(candles), model, computeFeatures(candles, recipe));
    if (terms.stacking) expect((await run(candles, { HEDGING: 0 })).alerts[0]).toContain("needs a hedging account");
  });

  it("warm the compact agent up from history, as a live trader does", async () => {
    const model = presetTrader(candles, "compact", { trading });
    const trader = createTrader(model);
    trader.warmUp(sliceCandles(candles, 0, 600));
    const actions = barsOf(candles)
      .slice(600, closed)
      .map((bar) => trader.push(bar).action);
    const log = await (await compile(model))(candles, { START: 600 });
    expect(new Set(actions).size).toBeGreaterThan(1);
    expect(log.bars.slice(600).map(({ action }) => action)).toEqual(actions);
  });

  it("refuse to trade with another agent's ONNX file", async () => {
    const [[expert], [, resource]] = [candles, walk(300)].map(
      (series) => exportTrader(agentTrader(series, { recipe: defaultRecipe }), { to: "mql5" }).files,
    );
    const log = await (await compileExpert(folder, [expert, resource]))(candles);
    expect(log).toMatchObject({ requests: [], alerts: [expect.stringContaining("self-test failed")] });
  });
});

describe("an export to MetaTrader", () => {
  const agent = agentTrader(candles, { recipe: defaultRecipe });

  it("names the resource so that MetaEditor takes it", () => {
    for (const name of ['a" as x\n#import "y', "../модель", "x".repeat(80), "EURUSD_H1"]) {
      const [expert, resource] = exportTrader(agent, { to: "mql5", name }).files;
      expect(expert.name).toBe(`${name}.mq5`);
      expect(resource.name).toMatch(/^[\w-]{1,58}\.onnx$/);
      expect(sourceOf(agent, { to: "mql5", name }).match(/^#(resource|import).*/gm)).toEqual([
        `#resource "${resource.name}" as uchar ONNX_FILE[]`,
      ]);
    }
  });

  it("says how large a trade will be", () => {
    const note = (model) => exportTrader(model, { to: "mql5" }).notes[1];
    expect(note(candleModel)).toContain("each trade is 2 units");
    expect(note(agent)).toContain("each trade is worth 10,000 in the quote currency");
  });

  it("says why a model does not fit", () => {
    registerFeature("range", ({ high, low }) => high - low);
    const own = agentTrader(candles, { recipe: { dialect: "talib", features: [{ name: "range" }] } });
    expect(() => sourceOf(own, { to: "mql5" })).toThrow('your own feature "range", which MetaTrader cannot compute');
    expect(() => sourceOf(agent, { to: "mql4" })).toThrow("MetaTrader 4 cannot run ONNX");
    expect(() => sourceOf(agent, { to: "set" })).toThrow("only the candle network");
    expect(() => sourceOf(candleTrader(walk(99, { step: 2 * HOUR })), { to: "mql4" })).toThrow("has no H2 chart");
    const normed = sequential({ input: [4] })
      .add(new Dense({ units: 3 }))
      .add(new LayerNorm())
      .build();
    expect(() => sourceOf(normed, { to: "mql5" })).toThrow("Layer 1 is LayerNorm");
  });
});
