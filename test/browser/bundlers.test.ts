import { execSync, spawn } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { hasChromium, launchChromium } from "../support/browser.ts";
import { packInto, scratchFolders } from "../support/workspace.ts";
import { ISOLATED, STRICT, serve, watchProblems } from "./support.ts";

const ALLOWING_WASM = { "Content-Security-Policy": "script-src 'self' 'wasm-unsafe-eval'" };
const ALONE = { jobs: false, kernels: false };
const JOBS = { jobs: true, kernels: false };
const BOTH = { jobs: true, kernels: true };

describe.skipIf(!hasChromium)("a project that installs the packed tarball", () => {
  const newFolder = scratchFolders();
  const cwd = newFolder();
  const run = (command) => execSync(`${command} 2>&1`, { cwd, encoding: "utf8" });
  let browser: import("playwright-core").Browser;

  beforeAll(async () => {
    cpSync("test/browser/app", cwd, { recursive: true });
    writeFileSync(join(cwd, "package.json"), "{}");
    const tarball = await packInto(newFolder());
    const { vite, esbuild } = JSON.parse(readFileSync("package.json", "utf8")).devDependencies;
    run(`npm install --ignore-scripts --prefer-offline --no-audit "${tarball}" "vite@${vite}" "esbuild@${esbuild}"`);
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());

  /** Trains in each place, expecting that help from workers and no other. Returns what the console complained of. */
  async function expectTraining(url, helped, { backend = "wasm", places = ["onPage", "inWorker"] } = {}) {
    const page = await browser.newPage();
    onTestFinished(() => page.close());
    const problems = watchProblems(page);
    await page.goto(url);
    for (const place of places) {
      const outcome = await page.evaluate(([name, expected]) => globalThis[name](expected), [place, helped]);
      expect(outcome, place).toEqual({ ...helped, backend, sameBits: true, stopReason: "aborted" });
    }
    return problems;
  }

  async function served(folder, headers = {}) {
    const { url, close } = await serve(join(cwd, folder), headers);
    onTestFinished(close);
    return url;
  }

  describe("built by Vite", () => {
    beforeAll(() => expect(run("npx vite build")).not.toContain("externalized"));

    it.each([
      ["shares jobs", {}, JOBS, "wasm"],
      ["shares kernels too under cross-origin isolation", { ...ISOLATED, ...ALLOWING_WASM }, BOTH, "wasm"],
      ["shares jobs under a policy that forbids WebAssembly", { ...STRICT, ...ISOLATED }, JOBS, "js"],
    ])("%s", async (_, headers, helped, backend) => {
      expect(await expectTraining(await served("dist", headers), helped, { backend })).toEqual([]);
    });

    it("works alone under a policy that forbids workers", async () => {
      const url = await served("dist", { ...ISOLATED, "Content-Security-Policy": "worker-src 'none'" });
      await expectTraining(url, ALONE, { places: ["onPage"] });
    });
  });

  it("shares jobs under Vite's development server", async () => {
    const server = spawn(process.execPath, ["node_modules/vite/bin/vite.js", "--host", "127.0.0.1"], { cwd });
    onTestFinished(() => void server.kill());
    const url = await new Promise((resolve) =>
      server.stdout.on("data", (text) => {
        const [found] = /http:\S+/.exec(stripVTControlCharacters(String(text))) ?? [];
        if (found) resolve(found);
      }),
    );
    expect(await expectTraining(url, JOBS)).toEqual([]);
  });

  describe("built by esbuild", () => {
    function build(folder, command) {
      expect(run(`${command} --outdir=${folder} --log-level=warning`)).toBe("");
      cpSync(join(cwd, "index.html"), join(cwd, folder, "index.html"));
      return served(folder, ISOLATED);
    }

    it("shares jobs and kernels, given the command in the docs", async () => {
      const [documented] = /^npx esbuild .*(?= --outdir)/m.exec(readFileSync("docs/browser.md", "utf8"));
      expect(await expectTraining(await build("documented", `${documented} worker.js`), BOTH)).toEqual([]);
    });

    it("works alone if its workers throw, and keeps their errors from the app", async () => {
      const url = await build("broken", "npx esbuild main.js worker.js --bundle --format=esm");
      for (const name of ["job", "kernel"])
        writeFileSync(join(cwd, `broken/${name}-worker.js`), "throw new Error('Broken')");
      await expectTraining(url, ALONE, { places: ["inWorker"] });
    });

    it.each(["esm", "iife"])("works alone as %s, without the extra entry point", async (format) => {
      const url = await build(
        format,
        `npx esbuild main.js --bundle --format=${format} --log-override:empty-import-meta=silent`,
      );
      await expectTraining(url, ALONE, { places: ["onPage"] });
    });
  });
});
