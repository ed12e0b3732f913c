import { requireInteger, show } from "../common/checks.ts";
import { Random } from "../common/random.ts";
import type { Shape } from "../graph/shape.ts";
import { Layer } from "../layers/layer.ts";
import { settings } from "../runtime/settings.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { CarriedState } from "./carried-state.ts";
import { type Batch, requireBatch, requireFinite } from "./checks.ts";
import { Network, randomSource, type VariableSource } from "./network.ts";
import { RowFunction } from "./row-function.ts";
import { Trainer, type TrainerOptions } from "./trainer.ts";

/** A series of predictions with a recurrent state of its own. */
export interface Stream {
  /** As {@link Model.predict}. */
  predict(x: Batch): Tensor;
  /** Forgets the state. */
  resetState(): void;
}

/** A network that can predict and learn. Make one with {@link sequential}. */
export class Model extends Network {
  /** The source of its first weights, and of all chance in its training. */
  readonly seed: number;
  readonly #state = new CarriedState(this);
  #prediction?: RowFunction;

  /** @internal */
  constructor(
    input: Shape,
    layers: readonly Layer[],
    seed: number,
    source: VariableSource = randomSource(new Random(seed)),
  ) {
    super(input, layers, source);
    this.seed = seed;
  }

  /** Where it runs. */
  get backend(): "wasm" | "js" | "webgpu" {
    return settings().backend;
  }

  /** The number of trainable values. */
  get weightCount(): number {
    return this.weights.reduce((count, { size }) => count + size, 0);
  }

  /** The outputs for a batch. A row's output has the same bits whatever else is in its batch. */
  predict(x: Batch): Tensor {
    return this.#predict(x, this.#state);
  }

  /** As {@link Model.predict}, on any back end. */
  async predictAsync(x: Batch): Promise<Tensor> {
    return this.predict(x);
  }

  /** Has stateful layers start from zeros at the next prediction. */
  resetState(): void {
    this.#state.values = undefined;
  }

  /** Starts a series of predictions that shares the weights, but not the recurrent state, with all others. */
  stream(): Stream {
    const state = new CarriedState(this);
    return {
      predict: (x) => this.#predict(x, state),
      resetState: () => {
        state.values = undefined;
      },
    };
  }

  /** Prepares training by single steps. */
  trainer(options: TrainerOptions): Trainer {
    return new Trainer(this, options);
  }

  /** A copy of all trainable values, layer by layer. */
  getWeights(): Float32Array {
    const values = new Float32Array(this.weightCount);
    let start = 0;
    for (const { cell, size } of this.weights) {
      values.set(cell.values, start);
      start += size;
    }
    return values;
  }

  /** Replaces all trainable values, given in the order of {@link Model.getWeights}. */
  setWeights(weights: ArrayLike<number>): void {
    if (weights?.length !== this.weightCount) {
      throw new RangeError(
        `The model has ${this.weightCount} weights, but ${weights?.length ?? show(weights)} were given`,
      );
    }
    const data = weights instanceof Float32Array ? weights : Float32Array.from(weights);
    requireFinite("The list of weights", { data, shape: [data.length] });
    let start = 0;
    for (const weight of this.weights) {
      weight.write(data.subarray(start, start + weight.size));
      start += weight.size;
    }
  }

  /** An independent model with the same layers, weights and running statistics. */
  clone(): Model {
    const layers = this.layers.map(({ layer }) => layer);
    return new Model(
      this.inputShape,
      layers,
      this.seed,
      (name) => this.variables.get(name)?.cell.values as Float32Array,
    );
  }

  #predict(batch: Batch, carried: CarriedState): Tensor {
    const x = requireBatch("The input", batch, this.inputShape);
    this.#prediction ??= new RowFunction(
      [this.inputShape, ...this.stateSlots.map(({ shape }) => shape)],
      (input, ...state) => {
        const result = this.forward(input, { state });
        return [result.output, ...result.state];
      },
    );
    if (this.stateSlots.length === 0) return this.#prediction.run([x])[0];
    const [output, ...state] = this.#prediction.run([x, ...carried.read(x.shape[0])]);
    carried.values = state;
    return output;
  }
}

/** Collects the layers of a model. */
export interface SequentialBuilder {
  /** Appends a layer. */
  add(layer: Layer): SequentialBuilder;
  /** Checks the shapes, draws the first weights and returns the model. */
  build(): Model;
}

/**
 * Starts a model whose layers follow one another. `input` is the shape of one sample, channels last. `seed` is 0 by default.
 *
 * @example
 * const model = sequential({ input: [4], seed: 1 })
 *   .add(new Dense({ units: 8, activation: "tanh" }))
 *   .add(new Dense({ units: 1 }))
 *   .build();
 */
export function sequential({ input, seed = 0 }: { input: Shape; seed?: number }): SequentialBuilder {
  requireInteger("seed", seed, 0, 2 ** 32 - 1);
  const layers: Layer[] = [];
  const builder: SequentialBuilder = {
    add(layer) {
      if (!(layer instanceof Layer))
        throw new TypeError(`Layer ${layers.length} must be a layer, such as new Dense({ units: 1 })`);
      layers.push(layer);
      return builder;
    },
    build: () => new Model(input, layers, seed),
  };
  return builder;
}
