import { BYTES_PER_FLOAT } from "../backends/backend.ts";
import { type Emitted, emitGuard, emitKernel } from "../backends/webgpu/index.ts";
import { launchWords, SHARED_FLOATS, THREADS } from "../backends/webgpu/shader.ts";
import { BoundedCache } from "../common/collections.ts";
import { compileGraph } from "../compiler/compile.ts";
import { aligned } from "../compiler/memory.ts";
import { type Buffer, kernelStepsOf, type Program } from "../compiler/program.ts";
import type { Cell, Graph } from "../graph/node.ts";
import { printGraph } from "../graph/print.ts";
import { range, sizeOf } from "../graph/shape.ts";
import type { Span } from "./buffers.ts";

const COMPUTE_STAGE = 4;

/** Every device has these, except in WebGPU's compatibility mode. */
const LEAST_LIMITS = {
  maxStorageBuffersPerShaderStage: 3,
  maxComputeInvocationsPerWorkgroup: THREADS,
  maxComputeWorkgroupSizeX: THREADS,
  maxComputeWorkgroupStorageSize: SHARED_FLOATS * BYTES_PER_FLOAT,
};

export interface Dispatch {
  readonly pipeline: GPUComputePipeline;
  readonly grid: readonly [x: number, y: number];
  readonly buffers: readonly Buffer[];
  readonly iteration: number;
}

/** A program as the dispatches of one run, with its loops written out. Every model of one architecture shares it. */
export interface Linked {
  readonly program: Program;
  readonly dispatches: readonly Dispatch[];
  /** Where the graph's inputs and outputs lie in the workspace. */
  readonly inputs: readonly Span[];
  readonly outputs: readonly Span[];
  /** In floats, with the scratch memory that lies at its end. */
  readonly workspaceSize: number;
  /** The words in each row of the launch table. */
  readonly launchSize: number;
}

/** Compiles graphs for one device. */
export class Linker {
  readonly layout: GPUBindGroupLayout;
  readonly #device: GPUDevice;
  readonly #pipelineLayout: GPUPipelineLayout;
  readonly #programs = new BoundedCache<string, Promise<Linked>>(32);
  readonly #pipelines = new BoundedCache<string, Promise<GPUComputePipeline>>(1024);

  constructor(device: GPUDevice) {
    for (const [name, least] of Object.entries(LEAST_LIMITS)) {
      const limit = device.limits[name as keyof typeof LEAST_LIMITS];
      if (limit < least) throw new RangeError(`This GPU's ${name} is ${limit}, and the kernels need ${least}`);
    }
    const storage = { type: "storage" } as const;
    const buffers = [{ type: "uniform", hasDynamicOffset: true } as const, storage, storage, storage];
    const entries = buffers.map((buffer, binding) => ({ binding, visibility: COMPUTE_STAGE, buffer }));
    this.#device = device;
    this.layout = device.createBindGroupLayout({ entries });
    this.#pipelineLayout = device.createPipelineLayout({ bindGroupLayouts: [this.layout] });
  }

  /** Also lists the graph's variables as the program numbers them. */
  async link(graph: Graph, fixedOrder: boolean): Promise<{ linked: Linked; cells: Cell[] }> {
    const { text, cells } = printGraph(graph);
    const create = () => this.#compile(graph, cells, fixedOrder);
    return { linked: await this.#programs.get(`${fixedOrder}\n${text}`, create), cells };
  }

  async #compile(graph: Graph, cells: readonly Cell[], fixedOrder: boolean): Promise<Linked> {
    const program = compileGraph(graph, cells);
    let [scratchSize, mostBuffers] = [0, 0];
    const steps = program.steps.map(async (step) => {
      const emitted =
        "guard" in step ? [emitGuard(step.guard)] : kernelStepsOf(step).map((each) => emitKernel(each, fixedOrder));
      scratchSize = Math.max(scratchSize, ...emitted.map((each) => each.scratchSize));
      mostBuffers = Math.max(mostBuffers, ...emitted.map((each) => each.buffers.length));
      const body = await Promise.all(emitted.flatMap((each) => this.#dispatchesOf(each)));
      const { length, reverse } = "loop" in step ? step.loop : { length: 1, reverse: false };
      const iterations = reverse ? range(length).reverse() : range(length);
      return iterations.flatMap((iteration) => body.map((dispatch) => ({ ...dispatch, iteration })));
    });
    const dispatches = (await Promise.all(steps)).flat();
    const launchSize = aligned(launchWords(0, range(mostBuffers + 1)).length);
    const startOf = (buffer: Buffer) => program.offsets.get(buffer) as number;
    const inputs = program.inputs.map((buffer) => ({ start: startOf(buffer), size: buffer.size }));
    const outputs = program.outputs.map(({ buffer, offset }, index) => ({
      start: startOf(buffer) + offset,
      size: sizeOf(graph.outputs[index].shape),
    }));
    return { program, dispatches, inputs, outputs, workspaceSize: program.workspaceSize + scratchSize, launchSize };
  }

  #dispatchesOf({ shaders, buffers }: Emitted) {
    return shaders.map(async ({ code, workgroups }) => {
      const rows = Math.ceil(workgroups / this.#device.limits.maxComputeWorkgroupsPerDimension);
      const pipeline = await this.#pipelines.get(code, () =>
        this.#device.createComputePipelineAsync({
          layout: this.#pipelineLayout,
          compute: { module: this.#device.createShaderModule({ code }) },
        }),
      );
      return { pipeline, grid: [Math.ceil(workgroups / rows), rows] as const, buffers };
    });
  }
}

/** A row for each dispatch, which tells its shader where its buffers lie. */
export function launchTable({ program, dispatches, launchSize }: Linked, variableStarts: readonly number[]) {
  const table = new Uint32Array(Math.max(1, dispatches.length) * launchSize);
  for (const [row, { buffers, iteration }] of dispatches.entries()) {
    const starts = buffers.map((buffer) => program.offsets.get(buffer) ?? variableStarts[buffer.variable as number]);
    table.set(launchWords(iteration, [...starts, program.workspaceSize]), row * launchSize);
  }
  return table;
}
