import { show } from "../common/checks.ts";
import { coordinatesOf, type Shape } from "../graph/shape.ts";
import { tensor } from "../tensor/functions.ts";
import type { NestedNumbers } from "../tensor/nested.ts";
import { Tensor } from "../tensor/tensor.ts";

/** A tensor, or nested arrays, whose first axis is the batch. */
export type Batch = Tensor | NestedNumbers;

/** The batch as a tensor, if each of its samples has the given shape. */
export function requireBatch(name: string, batch: Batch, sample: Shape): Tensor {
  const x = batch instanceof Tensor ? batch : tensor(batch);
  let fits = x.shape.length === sample.length + 1;
  for (let axis = 0; fits && axis < sample.length; axis++) fits = x.shape[axis + 1] === sample[axis];
  if (fits) return x;
  throw new RangeError(`${name} must have shape [${["batch", ...sample].join(", ")}], but has ${show(x.shape)}`);
}

/** Throws, naming the place, if any element is NaN or infinite. */
export function requireFinite(name: string, { data, shape }: Pick<Tensor, "data" | "shape">): void {
  for (let index = 0; index < data.length; index++) {
    if (Number.isFinite(data[index])) continue;
    throw new RangeError(
      `${name} holds ${data[index]} at ${show(coordinatesOf(index, shape))}; every value must be a finite float32`,
    );
  }
}
