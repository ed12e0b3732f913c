// Remakes report.png from synthetic candles: `npm run build:quick && npx tsx docs/images/report.ts`.
import { fileURLToPath } from "node:url";
import { evolve } from "candlenet/evolve";
import { renderReport, trainingReport } from "candlenet/report";
import { randomWalk } from "candlenet/validate";
import { launchChromium } from "../../test/support/browser.ts";

// Pure noise shows best what the report is for: a fine curve in sample, and the truth on the hold-out.
const { candles } = randomWalk({ bars: 10_000 });
const report = trainingReport(candles, await evolve(candles), { title: "Synthetic candles: a random walk" });

const browser = await launchChromium(["--disable-lcd-text"]);
const page = await browser.newPage({ viewport: { width: 1100, height: 1000 } });
await page.setContent(renderReport(report));
const height = await page.locator("section:has(#equity)").evaluate((card) => card.getBoundingClientRect().bottom + 14);
const path = fileURLToPath(new URL("report.png", import.meta.url));
await page.screenshot({ path, fullPage: true, clip: { x: 0, y: 0, width: 1100, height } });
await browser.close();
