import * as tf from "@tensorflow/tfjs";
import { setThreadsCount } from "@tensorflow/tfjs-backend-wasm";
import { type Adapter, type Call, mapValues, type Problem, type Values } from "../problem.ts";
import type { Activation } from "../workloads.ts";
import { formsOf, forward, initialStates, type Operations } from "./forward.ts";

const activations = {
  tanh: tf.tanh,
  sigmoid: tf.sigmoid,
  relu: tf.relu,
  leakyRelu: (x: tf.Tensor) => tf.leakyRelu(x, 0.01),
};
const activate = (x: tf.Tensor, activation?: Activation) => (activation ? activations[activation](x) : x);

const operations: Operations<tf.Tensor> = {
  reshape: tf.reshape,
  transpose: tf.transpose,
  slice: (x, start, length) => tf.slice(x, [0, start], [-1, length]),
  split: (x, count) => tf.split(x, count, 1),
  concat: tf.concat,
  add: tf.add,
  multiply: tf.mul,
  matmul: (a, b, transposeRight) => tf.matMul(a, b, false, transposeRight),
  affine: (a, b, bias, activation) =>
    activation === "relu"
      ? tf.fused.matMul({ a, b, bias, activation })
      : activate(tf.fused.matMul({ a, b, bias }), activation),
  activate,
  softmax: tf.softmax,
  normalize(x, axis, gain, bias) {
    const centred = x.sub(x.mean(axis, true));
    const variance = centred.square().mean(axis, true);
    return centred.mul(variance.add(1e-5).rsqrt()).mul(gain).add(bias);
  },
  native: {
    Conv1d(x, { kernelSize, filters, stride, activation }, { kernel, kernelBias }, width) {
      const filter = kernel.reshape<tf.Tensor3D>([kernelSize, width, filters]);
      return activate(tf.conv1d(x as tf.Tensor3D, filter, stride, "valid").add(kernelBias), activation);
    },
  },
};

const upload = ({ data, shape }: Values) => tf.tensor(data, shape);

/** Reads outside `tidy`, which would search a returned array for tensors, element by element. */
function evaluate(compute: () => tf.Tensor): ArrayLike<number> {
  const result = tf.tidy(compute);
  const values = result.dataSync();
  result.dispose();
  return values;
}

function build(form: Operations<tf.Tensor>, problem: Problem): Call {
  const weights = problem.weights.map((layer) => mapValues(layer, (values) => tf.variable(upload(values))));
  let states = initialStates(problem, upload);
  const run = () => {
    const [output, next] = forward(form, problem, weights, states, upload(problem.x));
    states = next;
    for (const state of next.flat()) tf.keep(state);
    return output;
  };

  const adam = tf.train.adam(1e-3, 0.9, 0.999, 1e-8);
  const loss = () => tf.squaredDifference(run(), upload(problem.y)).mean<tf.Scalar>();
  const variables = weights.flatMap(Object.values);
  const train = () => adam.minimize(loss, true, variables) as tf.Scalar;
  return () => {
    const previous = states;
    const answer = evaluate(problem.task === "train" ? train : run);
    tf.dispose(previous.filter((state, index) => state !== states[index]));
    return answer;
  };
}

export const prepare: Adapter = async (problem, backend) => {
  tf.enableProdMode();
  // By itself it takes half of the cores.
  if (globalThis.crossOriginIsolated) setThreadsCount(navigator.hardwareConcurrency);
  if (!(await tf.setBackend(backend))) throw new Error(`The ${backend} back end did not start`);
  const { task, x, y } = problem;
  if (task === "matmul") return [() => evaluate(() => tf.matMul(upload(x), upload(y)))];
  // The wasm back end has no gradient for a convolution's filter.
  const trainable = task === "train" && backend === "wasm" ? { ...operations, native: {} } : operations;
  return formsOf(trainable, problem).map((form) => build(form, problem));
};
