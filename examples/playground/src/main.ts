/** Connects the form to the two workers. */
import type { ReadOptions } from "candlenet/candles";
import type { Market, ReadRequest } from "./read-worker.ts";
import { ask } from "./task.ts";
import type { Outcome, Progress, TrainRequest } from "./train-worker.ts";
import * as view from "./view.ts";

const { find } = view;
const form = find<HTMLFormElement>("form");
const picker = find<HTMLInputElement>("#file");

let source: ReadRequest["source"];
let market: Market;
let current = new AbortController();

const text = (name: string) => (form.elements.namedItem(name) as HTMLInputElement).value || undefined;
const number = (name: string) => (text(name) === undefined ? undefined : Number(text(name)));
const share = (name: string) => (number(name) ?? 0) / 100;

/** Runs `work` in place of whatever is under way, and has `showFailure` say why it fails. */
async function attempt(work: (signal: AbortSignal) => Promise<void>, showFailure: (message: string) => void) {
  current.abort();
  current = new AbortController();
  const { signal } = current;
  view.clearErrors();
  await work(signal).catch((error) => signal.aborted || showFailure(error.message));
}

function choose(chosen: ReadRequest["source"]): void {
  source = chosen;
  if (chosen instanceof File) for (const sample of form.sample) sample.checked = false;
  // What settled the last file's dates would silently misread this one's.
  view.clearDoubts();
  attempt(read, view.showUnreadable);
}

async function read(signal: AbortSignal): Promise<void> {
  const options = { dateOrder: text("dateOrder"), decimal: text("decimal") } as ReadOptions;
  view.showReading(source instanceof File ? source.name : "Sample");
  const worker = new Worker(new URL("./read-worker.ts", import.meta.url), { type: "module" });
  market = await ask<Market>(worker, { source, options } satisfies ReadRequest, signal);
  view.showMarket(market);
}

async function train(signal: AbortSignal): Promise<void> {
  const trading = { spread: number("spread"), commissionRate: share("commission") };
  const request: TrainRequest = {
    market,
    method: text("method") as TrainRequest["method"],
    effort: number("effort"),
    options: { seed: number("seed"), holdout: share("holdout"), trading },
  };
  view.showStart();
  const worker = new Worker(new URL("./train-worker.ts", import.meta.url), { type: "module" });
  const outcome = ask<Outcome, Progress>(worker, request, signal, view.progressViewer());
  await view.showOutcome(await outcome.finally(view.showEnd));
}

form.onsubmit = (event) => {
  event.preventDefault();
  attempt(train, view.showError);
};
form.onchange = ({ target }) => {
  const { name, value } = target as HTMLInputElement;
  if (name === "sample") choose(value);
  if (name === "dateOrder" || name === "decimal") attempt(read, view.showUnreadable);
  // A good number of passes is far too few steps.
  if (name === "method") form.effort.value = "";
  if (name === "holdout") view.showHoldOut(share("holdout"));
};
// The browser cannot point at a bad setting that is folded away.
form.addEventListener("invalid", () => find("form details").setAttribute("open", ""), { capture: true });
picker.onchange = () => {
  if (picker.files?.length) choose(picker.files[0]);
  // Or choosing the same file again, once it is mended, would not count as a change.
  picker.value = "";
};
find("#cancel").onclick = () => current.abort();

// A file may be dropped anywhere, but must not end a run. The browser would open it in place of this page.
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  event.preventDefault();
  const [file] = event.dataTransfer?.files ?? [];
  if (file && !view.isRunning()) choose(file);
};

view.showHoldOut(share("holdout"));
choose(text("sample") ?? "pattern");
