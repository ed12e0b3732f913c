import { configure, Dense, Softmax, sequential } from "candlenet";

if (process.argv[2] === "one") configure({ threads: 1 });
sequential({ input: [4], seed: 1 })
  .add(new Dense({ units: 4, activation: "tanh" }))
  .add(new Dense({ units: 5, activation: "tanh" }))
  .add(new Dense({ units: 3 }))
  .add(new Softmax())
  .build()
  .predict([[0.2, 0.3, 0.5, 1]]);
console.log(performance.now());
