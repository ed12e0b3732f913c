// Tells three species of penguin apart by four measurements.
// Data: Palmer Station Antarctica LTER (Gorman, Williams and Fraser), through vega-datasets.
import { readFileSync } from "node:fs";
import { adam, BatchNorm, Dense, Random, Softmax, sequential } from "candlenet";

const MEASUREMENTS = ["Beak Length (mm)", "Beak Depth (mm)", "Flipper Length (mm)", "Body Mass (g)"];
const SPECIES = ["Adelie", "Chinstrap", "Gentoo"];

const file = new URL("../data/penguins.json", import.meta.resolve("vega-datasets"));
const table: Record<string, number | string | null>[] = JSON.parse(readFileSync(file, "utf8"));
const penguins = new Random(1).shuffle(table.filter((row) => MEASUREMENTS.every((name) => row[name] !== null)));
const x = penguins.map((row) => MEASUREMENTS.map((name) => Number(row[name])));
const y = penguins.map((row) => SPECIES.indexOf(String(row.Species)));
const cut = Math.round(0.7 * penguins.length);

const model = sequential({ input: [4], seed: 1 })
  .add(new BatchNorm()) // brings grams and millimetres to one scale
  .add(new Dense({ units: 16, activation: "relu" }))
  .add(new Dense({ units: 3 }))
  .add(new Softmax())
  .build();
console.log(model.summary());

const { bestEpoch } = await model.fit(x.slice(0, cut), y.slice(0, cut), {
  loss: "crossEntropy",
  optimizer: adam({ learningRate: 0.01 }),
  epochs: 200,
  validationSplit: 0.2,
  earlyStopping: { patience: 20 },
});

const [testX, testY] = [x.slice(cut), y.slice(cut)];
const { accuracy } = model.evaluate(testX, testY, { loss: "crossEntropy", metrics: ["accuracy"] });
const commonest = Math.max(...SPECIES.map((_, species) => testY.filter((label) => label === species).length));
console.log(`\nAccuracy on ${testY.length} held-out penguins, with the weights of epoch ${bestEpoch}`);
console.log(`network: ${accuracy.toFixed(3)}`);
console.log(`commonest species: ${(commonest / testY.length).toFixed(3)}`);
