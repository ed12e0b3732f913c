import brain from "brain.js";
import type { Adapter } from "../problem.ts";

/** brain.js has one activation for all layers and no softmax, so it runs the same sizes with the first activation. */
export const prepare: Adapter = async ({ input: [width], batch, layers, x }) => {
  const dense = layers.filter((layer) => layer.type === "Dense");
  const activation = dense[0].activation === "leakyRelu" ? "leaky-relu" : dense[0].activation;
  const network = Object.assign(new brain.NeuralNetwork({ activation }), {
    sizes: [width, ...dense.map(({ units }) => units)],
  });
  // @ts-expect-error Its types leave out the method that makes weights without training.
  network.initialize();

  // It takes one sample at a time.
  const rows = Array.from({ length: batch }, (_, row) => x.data.slice(row * width, (row + 1) * width));
  if (batch === 1) return [() => network.run(rows[0])];
  const units = dense[dense.length - 1].units;
  return [
    () => {
      const output = new Float32Array(batch * units);
      for (let row = 0; row < batch; row++) output.set(network.run(rows[row]), row * units);
      return output;
    },
  ];
};
