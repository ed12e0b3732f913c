import type { Graph } from "../graph/node.ts";
import { sizeOf } from "../graph/shape.ts";
import type { Device, FillInputs, RunOptions } from "../runtime/device.ts";

/** Long enough to dwarf the wait at its end, and short enough for progress, abort and a page's other work. */
const ROUND_MILLISECONDS = 50;
/** The most floats that a round sends and receives. */
const ROUND_SIZE = 2 ** 23;

/** Cuts long work into rounds, with one wait for the device in each. No result depends on where the cuts fall. */
export class Rounds {
  readonly #device: Device;
  readonly #paces = new WeakMap<Graph, { count: number; shortest: number }>();

  constructor(device: Device) {
    this.#device = device;
  }

  /** Runs a graph at least once, and at most `wanted` times. */
  async run(graph: Graph, wanted: number, fill: FillInputs, options: RunOptions = {}) {
    const moved = [...graph.inputs, ...graph.outputs.map(({ shape }) => shape)].map(sizeOf);
    const fed = (options.feedback ?? []).map(([, input]) => -2 * moved[input]);
    const fitting = Math.ceil(ROUND_SIZE / [...moved, ...fed].reduce((a, b) => a + b));
    const pace = this.#paces.get(graph) ?? { count: 1, shortest: Infinity };
    const count = Math.min(wanted, fitting, pace.count);
    const started = performance.now();
    const results = await this.#device.run(graph, count, fill, options);
    // A browser's clock may be too coarse to see a round at all.
    const milliseconds = Math.max(1, performance.now() - started);
    const shortest = Math.min(pace.shortest, milliseconds);
    // Where the wait itself is long, shorter rounds would only do less in the same time.
    const aim = Math.max(ROUND_MILLISECONDS, 2 * shortest);
    this.#paces.set(graph, { count: Math.ceil((count * aim) / milliseconds), shortest });
    return { results, stopped: results.length < count };
  }
}
