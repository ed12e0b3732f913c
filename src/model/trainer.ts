import { BoundedCache } from "../common/collections.ts";
import { Executable } from "../runtime/executable.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { stopUnlessFinite, trace } from "../tensor/trace.ts";
import { CarriedState } from "./carried-state.ts";
import { type Batch, requireBatch, requireFinite } from "./checks.ts";
import type { Network } from "./network.ts";
import { Optimization } from "./optimization.ts";
import type { Optimizer } from "./optimizers.ts";

export interface TrainerOptions {
  loss: "mse";
  optimizer: Optimizer;
}

export class Trainer {
  readonly #network: Network;
  readonly #optimization: Optimization;
  readonly #state: CarriedState;
  readonly #steps = new BoundedCache<number, Executable>(8);

  constructor(network: Network, options: TrainerOptions) {
    this.#network = network;
    this.#optimization = new Optimization(options.optimizer, network.weights);
    this.#state = new CarriedState(network);
  }

  step(inputs: Batch, targets: Batch): number {
    const x = requireBatch("The input", inputs, this.#network.inputShape);
    const y = requireBatch("The target", targets, this.#network.outputShape);
    const state = this.#state.read(x.shape[0]);
    const executable = this.#steps.get(x.shape[0], () => this.#compile(x, y, state));
    const outputs = executable.run([
      x.data,
      y.data,
      this.#optimization.coefficients(),
      ...state.map(({ data }) => data),
    ]);
    if (!outputs) {
      requireFinite("The input", x);
      throw new Error("The loss is not finite");
    }
    this.#optimization.steps++;
    return outputs[0][0];
  }

  #compile(x: Tensor, y: Tensor, state: readonly Tensor[]): Executable {
    const shapes = [x.shape, y.shape, this.#optimization.coefficientsShape, ...state.map(({ shape }) => shape)];
    return new Executable(
      trace(shapes, (input, target, coefficients, ...state) => {
        const result = this.#network.forward(input, { training: true, state });
        const loss = result.output.sub(target).square().mean();
        stopUnlessFinite(input);
        stopUnlessFinite(loss);
        this.#optimization.minimize(loss, coefficients);
        return [loss, ...result.state];
      }),
    );
  }
}
