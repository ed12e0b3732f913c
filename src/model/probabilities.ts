/** Tells a model's probabilities from its logits by how they were computed, so that no option has to say it. */
import { log } from "../graph/composites.ts";
import type { Node } from "../graph/node.ts";
import { full } from "../tensor/functions.ts";
import { Tensor } from "../tensor/tensor.ts";

const MOVING_OR_POOLING = ["reshape", "transpose", "broadcast", "slice", "unfold", "reduce"];
const LEAST_PROBABILITY = 1e-30;

/** The graph knows the logarithm of a softmax, a sigmoid and 1 − sigmoid, and of nothing else. */
function hasExactLog(node: Node): boolean {
  return log(node).inputs[0] !== node;
}

/** Whether the values come from a softmax or a sigmoid, and since then were at most moved, pooled or dropped out. */
export function isProbability(node: Node): boolean {
  if (hasExactLog(node)) return true;
  const [first, second, third] = node.inputs;
  if (node.op !== "pointwise") return MOVING_OR_POOLING.includes(node.op) && isProbability(first);
  if (node.name === "select") return second.op === "constant" && isProbability(third);
  return node.name === "mul" && second.op === "constant" && isProbability(first);
}

/** log p, or log(1 − p), finite even where that probability rounds to 0. */
export function logProbability(p: Tensor, complement = false): Tensor {
  const source = p.node.op === "reshape" ? p.node.inputs[0] : p.node;
  const unshaped = new Tensor(source, source.shape);
  const chance = complement ? full([], 1).sub(unshaped) : unshaped;
  return (hasExactLog(chance.node) ? chance : chance.maximum(LEAST_PROBABILITY)).log().reshape(p.shape);
}
