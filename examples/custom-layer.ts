// A layer and a loss of one's own, written as forward maths only. Both get their gradients and compiled kernels for free.
// The task is a wave, of whose training points one in five is wildly too high.
import {
  adam,
  Dense,
  type Forward,
  Layer,
  type Loss,
  Random,
  type Scope,
  type Shape,
  sequential,
  type Tensor,
  uniform,
} from "candlenet";

/** Sine waves of the input, with learned frequencies and phases. */
class Waves extends Layer<{ units: number }> {
  readonly type = "Waves";

  build([width]: Shape, scope: Scope): Forward {
    const frequency = scope.weight("frequency", [width, this.options.units], uniform(4));
    const phase = scope.weight("phase", [this.options.units], uniform(Math.PI));
    return (x) => x.matmul(frequency).add(phase).sin();
  }
}

/** Grows only with the logarithm of a large error, so that outliers barely pull. */
const cauchy = (prediction: Tensor, target: Tensor) => prediction.sub(target).div(0.3).square().add(1).log();

const random = new Random(1);
const truth = ([at]: number[]) => Math.sin(3 * at) + 0.5 * Math.cos(at);
const [x, testX] = [1000, 500].map((length) => Array.from({ length }, () => [12 * random.uniform() - 6]));
const y = x.map((point) => truth(point) + (random.uniform() < 0.2 ? 5 * random.uniform() : 0.05 * random.normal()));

async function train(name: string, hidden: Layer, loss: Loss) {
  const model = sequential({ input: [1], seed: 1 })
    .add(hidden)
    .add(new Dense({ units: 1 }))
    .build();
  await model.fit(x, y, { loss, optimizer: adam({ learningRate: 0.005 }), epochs: 100 });
  console.log(`${name}: ${model.evaluate(testX, testX.map(truth), { loss: "mae" }).loss.toFixed(3)}`);
}

console.log("Mean absolute error against the true wave, at new points");
await train("own layer and own loss", new Waves({ units: 16 }), cauchy);
await train("own layer and mse", new Waves({ units: 16 }), "mse");
await train("tanh layer and own loss", new Dense({ units: 16, activation: "tanh" }), cauchy);
