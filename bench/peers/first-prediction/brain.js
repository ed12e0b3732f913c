import brain from "brain.js";

const network = new brain.NeuralNetwork({ activation: "tanh" });
network.sizes = [4, 4, 5, 3];
network.initialize();
network.run([0.2, 0.3, 0.5, 1]);
console.log(performance.now());
