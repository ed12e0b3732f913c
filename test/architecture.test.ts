import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { expect, it } from "vitest";

const root = resolve(import.meta.dirname, "..");
const read = (...parts) => readFileSync(join(root, ...parts), "utf8");
const folderOf = (path) => path.split(sep)[0];

/** The folders in the order of the architecture page's table. */
const order = [...read("docs/architecture.md").matchAll(/^\| (`\w+`(?:, `\w+`)*) \|/gm)].flatMap(([, cell]) =>
  cell.match(/\w+/g),
);

const files = readdirSync(join(root, "src"), { recursive: true }).filter(
  (path) => path.endsWith(".ts") && path.includes(sep),
);
const imports = files.flatMap((file) =>
  [...read("src", file).matchAll(/(?:from |import\()"([^"]+)"/g)].map(([, target]) => ({
    file,
    from: folderOf(file),
    to: target.startsWith(".") ? folderOf(join(dirname(file), target)) : target,
  })),
);
const offenders = (isWrong) => imports.filter(isWrong).map(({ file, to }) => `${file} imports ${to}`);

it("describes every folder", () => {
  expect(order.toSorted()).toEqual([...new Set(files.map(folderOf))].sort());
});

it("imports only up the list", () => {
  expect(offenders(({ from, to }) => order.indexOf(to) > order.indexOf(from) || to.endsWith(".ts"))).toEqual([]);
});

it("keeps layers apart from back ends", () => {
  const below = ["compiler", "backends", "runtime"];
  expect(offenders(({ from, to }) => from === "layers" && below.includes(to))).toEqual([]);
});

it("keeps the engine out of candles, backtests and verdicts", () => {
  const plain = ["common", "candles", "backtest", "verdict"];
  expect(offenders(({ from, to }) => plain.includes(from) && order.includes(to) && !plain.includes(to))).toEqual([]);
});

it("keeps Node's modules out of what a browser loads", () => {
  const onNode = ["node", "sweep", "cli"];
  const needsNode = (to) => to.startsWith("node:") || onNode.includes(to);
  expect(offenders(({ from, to }) => needsNode(to) && !onNode.includes(from))).toEqual([]);
});
