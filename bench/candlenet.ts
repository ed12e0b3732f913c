import * as candlenet from "candlenet";
import type { Adapter, Values } from "./problem.ts";

const settings: Record<string, Parameters<typeof candlenet.configure>[0]> = {
  one: { threads: 1 },
  all: {},
  js: { threads: 1, backend: "js" },
};

const upload = ({ data, shape }: Values) => candlenet.tensor(data, shape);

export const prepare: Adapter = async ({ task, input, layers, x, y }, setting) => {
  candlenet.configure(settings[setting]);
  if (task === "matmul") return [() => upload(x).matmul(upload(y)).data];

  const model = layers
    .reduce(
      // biome-ignore lint/performance/noDynamicNamespaceImportAccess: a benchmark is never bundled
      (builder, { type, ...options }) => builder.add(new candlenet[type](options as never)),
      candlenet.sequential({ input, seed: 1 }),
    )
    .build();
  if (task === "predict") return [() => model.predict(upload(x)).data];

  const trainer = model.trainer({ loss: "mse", optimizer: candlenet.adam({ learningRate: 1e-3 }) });
  return [() => trainer.step(upload(x), upload(y))];
};
