import { describe, it } from "vitest";
import { requestDevice } from "../../src/webgpu/connect.ts";
import { Gpu } from "../../src/webgpu/gpu.ts";
import { kernelChecks } from "./kernel-checks.ts";

const device = await requestDevice().catch(() => undefined);
const RANDOM_GRAPHS = Number(process.env.RANDOM_GRAPHS ?? 20);

describe.skipIf(!device)("WebGPU in Node", () => {
  const gpu = device && new Gpu(device);
  it.each(Object.keys(kernelChecks))("%s", (name) => kernelChecks[name](gpu, RANDOM_GRAPHS));
});
