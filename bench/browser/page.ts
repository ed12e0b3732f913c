import { type Measurement, measure } from "../measurement.ts";
import { type Adapter, problemOf } from "../problem.ts";
import type { Workload } from "../workloads.ts";

/** In the page: times each of an adapter's forms. */
export async function measureForms(prepare: Adapter, workload: Workload, setting: string, seconds: number) {
  const measurements: Measurement[] = [];
  for (const call of await prepare(problemOf(workload), setting)) {
    const first = await measure(call, seconds / 4);
    // Workers that the first calls asked for start only once the page's own thread is free.
    await new Promise((resume) => setTimeout(resume, 500));
    measurements.push({ ...first, median: (await measure(call, seconds)).median });
  }
  return measurements;
}
