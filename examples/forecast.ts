// Forecasts next month's carbon dioxide at Mauna Loa with an LSTM, and compares that with repeating the last value.
// Data: Scripps CO2 Program (Keeling et al.), through vega-datasets.
import { readFileSync } from "node:fs";
import { adam, Dense, LSTM, sequential, sliceDataset } from "candlenet";
import { samplesOf, windowDataset } from "candlenet/datasets";

const WINDOW = 24;

const file = new URL("../data/co2-concentration.csv", import.meta.resolve("vega-datasets"));
const rows = readFileSync(file, "utf8").trim().split("\n").slice(1);
// Some months before 1965 are missing.
const levels = rows.filter((row) => row >= "1965").map((row) => Number(row.split(",")[1]));
// The level climbs out of any range seen in training, so the network learns monthly changes.
const changes = levels.slice(1).map((level, month) => [level - levels[month]]);

const windows = windowDataset(changes, { window: WINDOW });
const cut = Math.round(0.8 * windows.length);
const [training, test] = [sliceDataset(windows, 0, cut), sliceDataset(windows, cut)];

const model = sequential({ input: [WINDOW, 1], seed: 1 })
  .add(new LSTM({ units: 16 }))
  .add(new Dense({ units: 1 }))
  .build();
await model.fit(training, {
  loss: "mse",
  optimizer: adam({ learningRate: 0.01, clipNorm: 1 }),
  epochs: 100,
  validationSplit: 0.15,
  earlyStopping: { patience: 10 },
});

const { x, y } = samplesOf(test);
const errorOf = (forecast: typeof y | number) => y.sub(forecast).abs().mean().item().toFixed(3);
console.log(`Mean absolute error in ppm over the last ${test.length} months, which were held out`);
console.log(`LSTM: ${errorOf(model.predict(x))}`);
console.log(`last value: ${errorOf(0)}`);
console.log(`last value plus the change of a year before: ${errorOf(x.at(1, -12))}`);
