// `npm start` evolves a model on the S&P 500's daily bars. `npm start -- FILE` takes another file, and flags work with both.
import { fileURLToPath } from "node:url";

const given = process.argv.slice(2);
const takesValue = (argument = "") => /^--(?!json$)[^=]+$/.test(argument);
const namesFile = given.some((argument, index) => !argument.startsWith("-") && !takesValue(given[index - 1]));
const sample = fileURLToPath(new URL("../node_modules/vega-datasets/data/sp500-2000.csv", import.meta.url));

// npm runs scripts in the package's folder, but the user's paths start from where they stand.
process.chdir(process.env.INIT_CWD ?? ".");
process.argv.splice(2, 0, "evolve", ...(namesFile ? [] : [sample]));
await import("../dist/cli.js");
