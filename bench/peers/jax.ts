import { defaultDevice, init, jit, lax, nn, numpy as np, tree, valueAndGrad } from "@jax-js/jax";
import { type Adapter, type Call, mapValues, type Problem, type Values } from "../problem.ts";
import type { Activation } from "../workloads.ts";
import { formsOf, forward, initialStates, type Operations, type State, type Weights } from "./forward.ts";

type Model = Weights<np.Array>[];
type States = State<np.Array>[];

const activations = { tanh: np.tanh, sigmoid: nn.sigmoid, relu: nn.relu, leakyRelu: nn.leakyRelu };
const activate = (x: np.Array, activation?: Activation) => (activation ? activations[activation](x) : x);

// jax-js consumes arguments unless they are passed as `.ref`. These run only while jit traces, where a spare
// reference holds no memory.
const operations: Operations<np.Array> = {
  reshape: (x, shape) => x.ref.reshape(shape),
  transpose: (x, order) => x.ref.transpose(order),
  slice: (x, start, length) => x.ref.slice([], [start, start + length]),
  split: (x, count) => np.split(x.ref, count, 1),
  concat: (parts, axis) => np.concatenate(tree.ref(parts), axis),
  add: (a, b) => a.ref.add(b.ref),
  multiply: (a, b) => a.ref.mul(typeof b === "number" ? b : b.ref),
  matmul: (a, b, transposeRight) => np.matmul(a.ref, transposeRight ? np.matrixTranspose(b.ref) : b.ref),
  affine: (x, kernel, bias, activation) => activate(np.matmul(x.ref, kernel.ref).add(bias.ref), activation),
  activate: (x, activation) => activate(x.ref, activation),
  softmax: (x) => nn.softmax(x.ref),
  normalize: (x, axis, gain, bias) => nn.standardize(x.ref, axis).mul(gain.ref).add(bias.ref),
  native: {
    Conv1d(x, { kernelSize, filters, stride, activation }, { kernel, kernelBias }, width) {
      const filter = kernel.ref.reshape([kernelSize, width, filters]).transpose([2, 1, 0]);
      const y = lax.conv(x.ref.transpose([0, 2, 1]), filter, [stride], "VALID");
      return activate(y.transpose([0, 2, 1]).add(kernelBias.ref), activation);
    },
  },
};

const upload = ({ data, shape }: Values) => np.array(data, { shape });
const uploadModel = ({ weights }: Problem): Model => weights.map((layer) => mapValues(layer, upload));

function predictor(form: Operations<np.Array>, problem: Problem): Call {
  const predict = jit((model: Model, states: States, x: np.Array) => forward(form, problem, model, states, x));
  const model = uploadModel(problem);
  let states = initialStates(problem, upload);
  return () => {
    const [output, next] = predict(tree.ref(model), states, upload(problem.x));
    states = next;
    return output.dataSync();
  };
}

/** One weight tensor with Adam's two moments. */
type Slot = { weight: np.Array; mean: np.Array; square: np.Array };

function adam({ weight, mean, square }: Slot, gradient: np.Array, rate: np.Array, epsilon: np.Array): Slot {
  mean = mean.mul(0.9).add(gradient.ref.mul(0.1));
  square = square.mul(0.999).add(np.square(gradient).mul(0.001));
  return { weight: weight.sub(mean.ref.mul(rate).div(np.sqrt(square.ref).add(epsilon))), mean, square };
}

function trainer(form: Operations<np.Array>, problem: Problem): Call {
  const [initial, structure] = tree.flatten<np.Array>(uploadModel(problem));
  const step = jit((slots: Slot[], states: States, x: np.Array, y: np.Array, rate: np.Array, epsilon: np.Array) => {
    const lossOf = (weights: np.Array[]): [np.Array, States] => {
      const [output, next] = forward(form, problem, tree.unflatten(structure, weights) as Model, states, x);
      return [np.square(output.ref.sub(y)).mean(), next];
    };
    const [[loss, next], gradients] = valueAndGrad(lossOf, { hasAux: true })(slots.map(({ weight }) => weight.ref));
    return { loss, states: next, slots: slots.map((slot, at) => adam(slot, gradients[at], rate.ref, epsilon.ref)) };
  });

  let slots = initial.map((weight) => ({ weight, mean: np.zerosLike(weight.ref), square: np.zerosLike(weight.ref) }));
  let states = initialStates(problem, upload);
  let count = 0;
  return () => {
    count++;
    const correction = Math.sqrt(1 - 0.999 ** count);
    const rate = np.array((1e-3 * correction) / (1 - 0.9 ** count));
    const result = step(slots, states, upload(problem.x), upload(problem.y), rate, np.array(1e-8 * correction));
    ({ slots, states } = result);
    // jax-js is lazy, but reading one result of a jit call runs all of the call, the update included.
    // Its threads, which only an isolated page has, work only for an asynchronous read.
    return globalThis.crossOriginIsolated ? result.loss.jsAsync() : result.loss.item();
  };
}

export const prepare: Adapter = async (problem) => {
  await init("wasm");
  defaultDevice("wasm");
  const { task, x, y } = problem;
  const matmul = jit(np.matmul);
  if (task === "matmul") return [() => matmul(upload(x), upload(y)).dataSync()];
  return formsOf(operations, problem).map((form) => (task === "train" ? trainer : predictor)(form, problem));
};
