import { requestDevice } from "../../src/webgpu/connect.ts";

export const RANDOM_GRAPHS = Number(process.env.RANDOM_GRAPHS ?? 20);

export const hasAdapter = await requestDevice().then(
  () => true,
  () => false,
);
