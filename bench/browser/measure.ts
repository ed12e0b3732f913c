// Times one contestant on one problem, in a Chromium of its own: `node measure.ts PAGE ADAPTER SECONDS SETTING < problem`.
import { cpSync, globSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { text } from "node:stream/consumers";
import { build } from "esbuild";
import { ISOLATED, serve } from "../../test/browser/support.ts";
import { launchChromium } from "../../test/support/browser.ts";
import { benchPath } from "../environment.ts";
import { decodeProblem } from "../problem.ts";

const [kind, adapter, seconds, setting] = process.argv.slice(2);
const { x, y, shapes, weights, ...workload } = decodeProblem(await text(process.stdin));

const folder = mkdtempSync(join(tmpdir(), "candlenet-"));
await build({
  entryPoints: [
    { in: benchPath(adapter), out: "adapter" },
    { in: benchPath("browser/page.ts"), out: "page" },
    { in: benchPath("../dist/kernel-worker.js"), out: "kernel-worker" },
  ],
  bundle: true,
  format: "esm",
  outdir: folder,
  logLevel: "error",
});
for (const binary of globSync(benchPath("peers/node_modules/@tensorflow/tfjs-backend-wasm/dist/*.wasm"))) {
  cpSync(binary, join(folder, basename(binary)));
}
writeFileSync(join(folder, "index.html"), "<!doctype html>");

const [server, browser] = await Promise.all([serve(folder, kind === "isolated" ? ISOLATED : {}), launchChromium()]);
try {
  const page = await browser.newPage();
  await page.goto(server.url);
  const measurements = await page.evaluate(
    async ([files, ...settings]) => {
      const [{ measureForms }, { prepare }] = await Promise.all(files.map((file) => import(file)));
      return measureForms(prepare, ...settings);
    },
    [["/page.js", "/adapter.js"], workload, setting, Number(seconds)] as const,
  );
  console.log(JSON.stringify(measurements));
} finally {
  await Promise.all([browser.close(), server.close()]);
  rmSync(folder, { recursive: true });
}
