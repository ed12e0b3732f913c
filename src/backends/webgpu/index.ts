/** Turns the steps of a program into WGSL. It touches no device. */
import type { Buffer, KernelStep, Region } from "../../compiler/program.ts";
import { gatherShader, randomShader, scatterShader } from "./indexing.ts";
import { mapShader } from "./map.ts";
import { matmulShaders } from "./matmul.ts";
import { type Shader, type Slots, shader } from "./shader.ts";

/** Shaders to run in order. They are launched with the starts of `buffers`, and then that of the scratch memory. */
export interface Emitted {
  readonly shaders: readonly Shader[];
  readonly buffers: readonly Buffer[];
  /** In floats. */
  readonly scratchSize: number;
}

/** With `fixedOrder`, the order of a sum depends only on the summed axes, so a row has the same bits in any batch. */
export function emitKernel({ kernel, buffers }: KernelStep, fixedOrder: boolean): Emitted {
  const slots: Slots = [
    ...buffers.map(({ variable }) => (variable === undefined ? "workspace" : "variables")),
    "workspace",
  ];
  const only = (single: Shader) => ({ shaders: [single], buffers, scratchSize: 0 });
  switch (kernel.kind) {
    case "matmul":
      return { buffers, ...matmulShaders(kernel, slots, fixedOrder) };
    case "map":
      return only(mapShader(kernel, slots, fixedOrder));
    case "gather":
      return only(gatherShader(kernel, slots));
    case "scatter":
      return only(scatterShader(kernel, slots));
    case "random":
      return only(randomShader(kernel, slots));
  }
}

/** Counts the runs that pass, up to the first that does not. */
export function emitGuard({ buffer, offset }: Region): Emitted {
  const passes = `status.stopped == 0 && isFinite(workspace[launch.start0 + ${offset}])`;
  const main = `if (${passes}) { status.passed++; } else { status.stopped = 1; }`;
  return { shaders: [shader(["workspace"], 1, 1, main)], buffers: [buffer], scratchSize: 0 };
}
