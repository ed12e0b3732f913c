/** Turns functions of tensors into graphs, and the operations that exist only there. */
import { show } from "../common/checks.ts";
import { BoundedCache } from "../common/collections.ts";
import { differentiate } from "../graph/differentiate.ts";
import { random } from "../graph/indexing.ts";
import { constant, createNode, type Graph, type Node } from "../graph/node.ts";
import { add } from "../graph/pointwise.ts";
import { carry, closeLoop, element, stack } from "../graph/scan.ts";
import { type Shape, sameShape } from "../graph/shape.ts";
import { nodesUnder, rootsOf } from "../graph/traverse.ts";
import { Executable } from "../runtime/executable.ts";
import { record, recording, requireRecording } from "./recording.ts";
import { Tensor } from "./tensor.ts";

const traced = (node: Node) => new Tensor(node, node.shape);

function requireTensors(rule: string, values: readonly Tensor[]): readonly Tensor[] {
  if (Array.isArray(values) && values.every((value) => value instanceof Tensor)) return values;
  throw new TypeError(`${rule} a list of tensors, but got ${values instanceof Tensor ? "one tensor" : show(values)}`);
}

/** Calls `build` once with tensors that have these shapes and no numbers, and returns the graph of what it did. */
export function trace(shapes: readonly Shape[], build: (...inputs: Tensor[]) => readonly Tensor[]): Graph {
  return record((state) => {
    const inputs = shapes.map((shape, index) => traced(createNode({ op: "input", index }, [], shape)));
    const outputs = requireTensors("A traced function must return", build(...inputs)).map(({ node }) => node);
    if (outputs.some(({ loop }) => loop)) throw new Error("A value from inside a scan can leave it only as its state");
    const assignments = [...state.assignments].map(([target, value]) => ({ target, value }));
    const graph = { inputs: shapes, outputs, assignments, guard: state.guard };
    if (nodesUnder(rootsOf(graph)).some((node) => node.op === "input" && node !== inputs[node.index]?.node)) {
      throw new Error("A tensor from an earlier trace cannot be used again; keep its numbers in a Variable instead");
    }
    return graph;
  });
}

/**
 * Makes a function of tensors fast. It is traced once for each set of input shapes, and its operations are fused. It may
 * read and assign variables, and take gradients.
 *
 * @example
 * const distance = compile((a, b) => [a.sub(b).square().sum(-1).sqrt()]);
 * const [result] = distance(points, centres);
 */
export function compile(build: (...inputs: Tensor[]) => readonly Tensor[]): (...inputs: Tensor[]) => Tensor[] {
  const executables = new BoundedCache<string, Executable>(16);
  return (...inputs) => {
    if (recording) return [...build(...inputs)];
    const shapes = requireTensors("A compiled function's arguments must be", inputs).map(({ shape }) => shape);
    const executable = executables.get(shapes.join(" "), () => new Executable(trace(shapes, build)));
    const outputs = executable.run(inputs.map(({ data }) => data));
    if (!outputs) throw new RangeError("A value that must be finite is not");
    return outputs.map((data, index) => new Tensor(data, executable.graph.outputs[index].shape));
  };
}

/** In a traced function: the gradient of a single number with respect to each of `sources`. */
export function gradients(loss: Tensor, sources: readonly Tensor[]): Tensor[] {
  requireRecording("gradients");
  if (loss.size !== 1) throw new RangeError(`A loss must be a single number, but its shape is ${show(loss.shape)}`);
  const nodes = sources.map(({ node }) => node);
  return differentiate(loss.node, nodes).map((node, index) => traced(node ?? constant(0, sources[index].shape)));
}

/** In a traced function: ends the run, with no variable changed, unless every element of `x` is finite. */
export function stopUnlessFinite(x: Tensor): void {
  const state = requireRecording("stopUnlessFinite");
  const { node } = x.reshape([-1]).mul(0).sum();
  state.guard = state.guard ? add(state.guard, node) : node;
}

/** In a traced function: uniform numbers in [0, 1). `key` holds two whole numbers below 2²⁴; a new key draws anew. */
export function randomUniform(key: Tensor, shape: Shape): Tensor {
  if (key.size !== 2) throw new RangeError(`A random key has two numbers, but its shape is ${show(key.shape)}`);
  return traced(random(key.node, requireRecording("randomUniform").randomStreams++, shape));
}

/**
 * In a traced function: runs `step` along the first axis of `sequence`, passing a state from each step to the next.
 * Returns each part of the state after every step, along a new first axis. `step` is traced only once.
 *
 * @example
 * const [totals] = scan(values, [zeros([])], ([total], value) => [total.add(value)]);
 */
export function scan(
  sequence: Tensor,
  initial: readonly Tensor[],
  step: (state: Tensor[], item: Tensor) => readonly Tensor[],
): Tensor[] {
  requireRecording("scan");
  const checkedStep = (state: Tensor[], item: Tensor) => {
    const next = step(state, item);
    const [before, after] = [state, next].map((parts) => parts.map(({ shape }) => shape));
    if (before.length === after.length && before.every((shape, part) => sameShape(shape, after[part]))) return next;
    throw new RangeError(`A scan's step turned a state of shapes ${show(before)} into ${show(after)}`);
  };
  const [length] = sequence.shape;
  if (length === undefined || initial.length === 0) throw new RangeError("A scan needs a sequence and a state");
  if (length === 1) return checkedStep([...initial], sequence.at(0, 0)).map((part) => part.reshape([1, ...part.shape]));

  const loop = { length, reverse: false };
  const carries = initial.map(({ node }, index) => carry(loop, index, node));
  const following = checkedStep(carries.map(traced), traced(element(loop, sequence.node))).map(({ node }) => node);
  const closed = closeLoop(carries, following);
  return following.map((node) => traced(stack(closed, node)));
}
