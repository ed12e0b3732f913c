// The optimiser needs no gradient, so it can maximise anything: here, how many points are put on the right side of a circle.
// npx tsx examples/custom-fitness.ts
import { Dense, type Model, Random, sequential, tensor } from "candlenet";
import { optimize } from "candlenet/evolve";

const random = new Random(1);
const points = Array.from({ length: 400 }, () => [2 * random.uniform() - 1, 2 * random.uniform() - 1]);
const inputs = tensor(points);
const inside = points.map(([x, y]) => Math.hypot(x, y) < 0.8);

function accuracy(model: Model): number {
  return model.predict(inputs).data.filter((output, point) => output > 0 === inside[point]).length / points.length;
}

const model = sequential({ input: [2] })
  .add(new Dense({ units: 4, activation: "tanh" }))
  .add(new Dense({ units: 1 }))
  .build();

console.log(`Accuracy before: ${accuracy(model)}`);
const { passes } = await optimize(model, accuracy, { range: [-4, 4], seed: 1 });
console.log(`Accuracy after ${passes} passes: ${accuracy(model)}`);
