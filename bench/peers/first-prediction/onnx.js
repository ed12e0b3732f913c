import { env, InferenceSession, Tensor } from "onnxruntime-web";

env.wasm.numThreads = 1;
const session = await InferenceSession.create(Buffer.from(process.argv[2], "base64"));
await session.run({ input0: new Tensor(Float32Array.of(0.2, 0.3, 0.5, 1), [1, 4]) });
console.log(performance.now());
