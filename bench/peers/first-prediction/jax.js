import { defaultDevice, init, nn, numpy as np } from "@jax-js/jax";

await init("wasm");
defaultDevice("wasm");
const dense = (x, units) => np.matmul(x, np.full([x.shape[1], units], 0.1)).add(np.zeros([units]));
nn.softmax(dense(np.tanh(dense(np.tanh(dense(np.array([[0.2, 0.3, 0.5, 1]]), 4)), 5)), 3)).dataSync();
console.log(performance.now());
