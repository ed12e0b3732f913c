import { range, sizeOf, stridesOf } from "../graph/shape.ts";
import { type Access, type Buffer, type KernelStep, type MapKernel, restride } from "./program.ts";

const SHORTEST_PART = 1024;
const MOST_PARTS = 256;

/**
 * Does a long reduction in two steps, parts first. Threads can share the parts, and float32 rounding grows with the length
 * of a part instead of the whole. The parts depend only on the reduced axes, so no result depends on the batch.
 */
export function splitLongReduction(kernel: MapKernel, buffers: readonly Buffer[]): KernelStep[] {
  const { shape, depth } = kernel;
  const limit = Math.min(MOST_PARTS, Math.floor(sizeOf(depth) / SHORTEST_PART));
  const parts = range(limit + 1).findLast((count) => depth[0] % count === 0) ?? 1;
  if (parts < 4) return [{ kernel, buffers }];

  const outer = shape.length;
  const partLength = depth[0] / parts;
  const split = restride(kernel, (strides) => [strides[outer] * partLength, ...strides]);
  const partStrides = [...stridesOf([parts, ...shape]), ...depth.map(() => 0)];
  const partials: Buffer[] = [];
  const finishes: KernelStep[] = [];
  const stores = split.stores.map((store) => {
    if (!store.reduction) return store;
    const partial = { size: parts * sizeOf(shape) };
    const source: Access = { slot: 0, offset: 0, step: 0, strides: [...stridesOf(shape), sizeOf(shape)] };
    const target = { ...store.access, slot: 1, strides: [...store.access.strides.slice(1, outer + 1), 0] };
    const code = [{ op: "load" as const, access: source }];
    finishes.push({
      kernel: {
        kind: "map",
        shape,
        depth: [parts],
        alongRows: false,
        code,
        stores: [{ ...store, value: 0, access: target }],
      },
      buffers: [partial, buffers[store.access.slot]],
    });
    return { ...store, access: { ...source, slot: buffers.length + partials.push(partial) - 1, strides: partStrides } };
  });
  const first = { ...kernel, shape: [parts, ...shape], depth: depth.with(0, partLength), code: split.code, stores };
  return [{ kernel: first, buffers: [...buffers, ...partials] }, ...finishes];
}
