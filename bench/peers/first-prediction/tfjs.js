import { createRequire } from "node:module";

// The core alone, through `require`, loads sooner than the whole library or an import of its CommonJS build.
const require = createRequire(import.meta.url);
const tf = require("@tensorflow/tfjs-core");
require("@tensorflow/tfjs-backend-wasm");

await tf.setBackend("wasm");
const dense = (x, units) => tf.add(tf.matMul(x, tf.fill([x.shape[1], units], 0.1)), tf.zeros([units]));
tf.softmax(dense(tf.tanh(dense(tf.tanh(dense(tf.tensor([[0.2, 0.3, 0.5, 1]]), 4)), 5)), 3)).dataSync();
console.log(performance.now());
