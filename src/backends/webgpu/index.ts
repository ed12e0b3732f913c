/** Turns a program into WGSL. It touches no device. */
import { planMemory } from "../../compiler/memory.ts";
import type { Buffer, Program } from "../../compiler/program.ts";
import type { Loop } from "../../graph/node.ts";
import { guardJob, type Job, kernelJobs } from "./jobs.ts";
import { shaderOf } from "./shader.ts";
import { shareShaders, wavesOf } from "./waves.ts";

/** A shader, which is launched with the starts of `buffers`. */
export interface Shader {
  readonly code: string;
  readonly workgroups: number;
  readonly buffers: readonly Buffer[];
}

/** The shaders run in another order than the program's steps, so they have a plan of the workspace of their own. */
export interface Emitted extends Pick<Program, "offsets" | "workspaceSize"> {
  /** Shaders to run in order, once or for each iteration of a loop. */
  readonly stages: readonly { readonly shaders: readonly Shader[]; readonly loop?: Loop }[];
}

const buffersIn = (jobs: readonly Job[]) => jobs.flatMap(({ buffers }) => buffers);

export function emitProgram({ steps, inputs, outputs }: Program, fixedOrder: boolean): Emitted {
  const stretches: { jobs: Job[]; loop?: Loop }[] = [{ jobs: [] }];
  for (const step of steps) {
    const { jobs } = stretches[stretches.length - 1];
    if ("guard" in step) jobs.push(guardJob(step.guard));
    else if ("kernel" in step) jobs.push(...kernelJobs(step, fixedOrder));
    else
      stretches.push(
        { loop: step.loop, jobs: step.body.flatMap((each) => kernelJobs(each, fixedOrder)) },
        { jobs: [] },
      );
  }

  const uses: Buffer[][] = [];
  const stages = stretches.map(({ jobs, loop }) => {
    const waves = wavesOf(jobs);
    // What a loop touches must last through all its iterations.
    uses.push(...(loop ? [jobs] : waves).map(buffersIn));
    return { loop, shaders: waves.flatMap(shareShaders).map((set) => ({ ...shaderOf(set), buffers: buffersIn(set) })) };
  });
  return { stages, ...planMemory(uses, inputs, outputs) };
}
