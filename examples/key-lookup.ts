// Each sample lists pairs of a key and a value in random order, and then asks for one key's value. Attention can compare
// the question with each key. A dense network of the same size has to learn every place and key apart.
import { adam, Dense, Flatten, type Model, MultiHeadAttention, Random, sequential } from "candlenet";

const [PAIRS, KEYS, VALUES] = [8, 16, 8];
const input = [PAIRS + 1, KEYS + VALUES + 1];
const random = new Random(1);

const oneHot = (length: number, index: number) => Array.from({ length }, (_, at) => Number(at === index));

function sample() {
  const keys = random.shuffle(Array.from({ length: KEYS }, (_, key) => key)).slice(0, PAIRS);
  const values = keys.map(() => random.integer(VALUES));
  const asked = random.integer(PAIRS);
  const pairs = keys.map((key, pair) => [...oneHot(KEYS, key), ...oneHot(VALUES, values[pair]), 0]);
  const question = [...oneHot(KEYS, keys[asked]), ...oneHot(VALUES, -1), 1];
  return { tokens: [...pairs, question], answer: values[asked], asked };
}

const [training, test] = [6000, 1000].map((length) => Array.from({ length }, sample));
const dataOf = (samples: typeof test) =>
  [samples.map(({ tokens }) => tokens), samples.map(({ answer }) => answer)] as const;

async function train(name: string, model: Model) {
  const loss = "crossEntropy";
  await model.fit(...dataOf(training), { loss, optimizer: adam({ learningRate: 0.005 }), epochs: 12 });
  const { accuracy } = model.evaluate(...dataOf(test), { loss, metrics: ["accuracy"] });
  console.log(`${name}: ${accuracy.toFixed(3)} with ${model.weightCount} weights`);
}

const attention = sequential({ input, seed: 1 })
  .add(new MultiHeadAttention({ heads: 1, keySize: 24 }))
  .add(new Flatten())
  .add(new Dense({ units: VALUES }))
  .build();
const dense = sequential({ input, seed: 1 })
  .add(new Flatten())
  .add(new Dense({ units: 18, activation: "relu" }))
  .add(new Dense({ units: VALUES }))
  .build();

console.log(`Accuracy on ${test.length} new samples`);
await train("attention", attention);
await train("dense", dense);

const [relations] = attention.attentionWeights([test[0].tokens]);
const shares = Array.from(relations.at(2, PAIRS).data, (share) => share.toFixed(2));
console.log(`\nThe first sample asks for pair ${test[0].asked}. Its question attends to: ${shares.join(" ")}`);
