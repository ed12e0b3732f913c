import { env, InferenceSession, Tensor } from "onnxruntime-web";
import { type Adapter, type Call, mapValues } from "../problem.ts";
import { type OnnxModel, onnxModels } from "./onnx-model.ts";

async function build({ bytes, inputs }: OnnxModel): Promise<Call> {
  const session = await InferenceSession.create(bytes, { graphOptimizationLevel: "all", logSeverityLevel: 3 });
  // These tensors only wrap the arrays, which every run copies in.
  const feeds = mapValues<OnnxModel["inputs"][string], Tensor>(inputs, ({ data, shape }) => new Tensor(data, shape));
  const carried = session.inputNames.filter((name) => session.outputNames.includes(`next-${name}`));
  return async () => {
    const results = await session.run(feeds);
    for (const name of carried) feeds[name] = results[`next-${name}`];
    return results.output.data as Float32Array;
  };
}

export const prepare: Adapter = async (problem) => {
  env.wasm.numThreads = 1;
  const calls: Call[] = [];
  for (const model of onnxModels(problem)) calls.push(await build(model));
  return calls;
};
