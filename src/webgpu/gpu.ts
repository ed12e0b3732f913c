import { BYTES_PER_FLOAT } from "../backends/backend.ts";
import type { Cell, Graph } from "../graph/node.ts";
import type { Device, RunOptions, Runs } from "../runtime/device.ts";
import { GrowingBuffer, type Span } from "./buffers.ts";
import { type Linked, Linker, launchTable } from "./link.ts";
import { DeviceVariables } from "./variables.ts";

/** Runs are submitted once they have this many dispatches, so that the device works while the host encodes more. */
const DISPATCHES_PER_SUBMISSION = 512;
/** The shaders' `Status`: whether a guard has stopped a run, and how many have passed. */
const STATUS: Span = { start: 0, size: 2 };

/** The GPU stopped working. The model has the weights that were last brought back from it, and runs on the processor. */
export class DeviceLostError extends Error {
  override readonly name = "DeviceLostError";

  /** @internal */
  constructor(reason: string) {
    super(
      `The GPU was lost (${reason}). The model keeps the weights that were last brought back from it; ` +
        "predict and save it as usual, or call useWebGpu again",
    );
  }
}

interface Prepared {
  readonly linked: Linked;
  readonly cells: readonly Cell[];
  readonly fixedOrder: boolean;
  /** The launch table, and the places of the variables that it was made for. */
  launches?: { readonly places: string; readonly table: Uint32Array };
}

/** Runs graphs on one WebGPU device. All graphs share its memory, so requests take turns. */
export class Gpu implements Device {
  readonly #device: GPUDevice;
  readonly #linker: Linker;
  readonly #variables: DeviceVariables;
  readonly #workspace: GrowingBuffer;
  readonly #status: GrowingBuffer;
  readonly #launches: GrowingBuffer;
  readonly #upload: GrowingBuffer;
  readonly #download: GrowingBuffer;
  readonly #prepared = new WeakMap<Graph, Prepared>();
  #queue: Promise<unknown> = Promise.resolve();
  #loss?: GPUDeviceLostInfo;

  constructor(device: GPUDevice) {
    this.#device = device;
    this.#linker = new Linker(device);
    this.#workspace = new GrowingBuffer(device, "storage", "intermediate values");
    this.#status = new GrowingBuffer(device, "storage", "status");
    this.#launches = new GrowingBuffer(device, "uniform", "list of kernels");
    this.#upload = new GrowingBuffer(device, "upload", "inputs");
    this.#download = new GrowingBuffer(device, "download", "results");
    this.#variables = new DeviceVariables(device, this.#download);
    device.lost.then((loss) => {
      this.#loss = loss;
    });
  }

  get isLost(): boolean {
    return this.#loss !== undefined;
  }

  run(graph: Graph, runs: Runs, options: RunOptions = {}): Promise<Float32Array[][]> {
    return this.#inTurn(async () => {
      const linked = await this.#load(graph, options.fixedOrder ?? false);
      const { inputs, outputs } = linked;
      const resultSize = runs.length * outputs.size + STATUS.size;
      await this.#upload.reserve(runs.length * inputs.size);
      await this.#download.reserve(resultSize);

      this.#device.pushErrorScope("validation");
      this.#submit(linked, runs, options.feedback);
      for (const { target } of graph.assignments) this.#variables.markAssigned(target.cell);
      const [error, results] = await Promise.all([
        this.#device.popErrorScope(),
        this.#download.read(resultSize, (values) => values.slice()),
      ]);
      if (error) throw new Error(`The GPU refused a step: ${error.message}`);
      const passed = graph.guard ? new Uint32Array(results.buffer)[resultSize - 1] : runs.length;
      return Array.from({ length: passed }, (_, run) =>
        outputs.packed.map(({ start, size }) => results.subarray(run * outputs.size + start).subarray(0, size)),
      );
    });
  }

  synchronize(): Promise<void> {
    return this.#inTurn(() => this.#variables.synchronize());
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#queue.then(work).catch(async (error) => {
      // A request can fail a moment before the device says that it is lost.
      await this.#device.queue.onSubmittedWorkDone().catch(() => {});
      throw this.#loss ? new DeviceLostError(this.#loss.message.trim() || this.#loss.reason) : error;
    });
    this.#queue = result.then(
      () => {},
      () => {},
    );
    return result;
  }

  /** Compiles a graph if need be, and puts its variables and launch table on the device. */
  async #load(graph: Graph, fixedOrder: boolean): Promise<Linked> {
    let prepared = this.#prepared.get(graph);
    if (prepared?.fixedOrder !== fixedOrder) prepared = { ...(await this.#linker.link(graph, fixedOrder)), fixedOrder };
    this.#prepared.set(graph, prepared);
    const { linked, cells } = prepared;
    await this.#workspace.reserve(linked.workspaceSize);
    const starts = await this.#variables.place(cells);
    const places = starts.join();
    if (prepared.launches?.places !== places) prepared.launches = { places, table: launchTable(linked, starts) };
    await this.#launches.reserve(prepared.launches.table.length);
    this.#launches.write(0, prepared.launches.table);
    return linked;
  }

  /** Queues the runs. The download buffer gets each one's outputs in turn, and then the status. */
  #submit(linked: Linked, runs: Runs, feedback: RunOptions["feedback"] = []): void {
    const { inputs, outputs, dispatches } = linked;
    const bindGroup = this.#bindGroup(linked);
    const runsPerSubmission = Math.ceil(DISPATCHES_PER_SUBMISSION / (dispatches.length + 1));
    const uploadStart = (run: number, input: number) => run * inputs.size + inputs.packed[input].start;
    this.#status.write(0, new Uint32Array(STATUS.size));
    let encoder = this.#device.createCommandEncoder();
    for (const [run, values] of runs.entries()) {
      if (run > 0 && run % runsPerSubmission === 0) {
        this.#device.queue.submit([encoder.finish()]);
        encoder = this.#device.createCommandEncoder();
      }
      for (const [input, { start, size }] of inputs.places.entries()) {
        const at = uploadStart(run, input);
        if (run === 0 || !feedback.some(([, fed]) => fed === input)) this.#upload.write(at, values[input]);
        this.#upload.copyTo(encoder, { start: at, size }, this.#workspace, start);
      }
      encodeDispatches(encoder, linked, bindGroup);
      for (const [output, place] of outputs.places.entries()) {
        this.#workspace.copyTo(encoder, place, this.#download, run * outputs.size + outputs.packed[output].start);
      }
      for (const [output, input] of run + 1 < runs.length ? feedback : []) {
        this.#workspace.copyTo(encoder, outputs.places[output], this.#upload, uploadStart(run + 1, input));
      }
    }
    this.#status.copyTo(encoder, STATUS, this.#download, runs.length * outputs.size);
    this.#device.queue.submit([encoder.finish()]);
  }

  #bindGroup({ launchSize }: Linked): GPUBindGroup {
    const storage = [this.#workspace, this.#variables.memory, this.#status].map(({ buffer }) => ({ buffer }));
    const resources = [{ buffer: this.#launches.buffer, size: launchSize * BYTES_PER_FLOAT }, ...storage];
    const entries = resources.map((resource, binding) => ({ binding, resource }));
    return this.#device.createBindGroup({ layout: this.#linker.layout, entries });
  }
}

function encodeDispatches(encoder: GPUCommandEncoder, { dispatches, launchSize }: Linked, bindGroup: GPUBindGroup) {
  const pass = encoder.beginComputePass();
  const offset = new Uint32Array(1);
  for (const { pipeline, grid } of dispatches) {
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, bindGroup, offset, 0, 1);
    pass.dispatchWorkgroups(grid[0], grid[1]);
    offset[0] += launchSize * BYTES_PER_FLOAT;
  }
  pass.end();
}
