/** Candles as they travel to a thread or a queue: a count of columns, then each column, all as 64-bit floats. */
import type { Candles } from "../candles/candles.ts";

const COLUMNS = ["time", "open", "high", "low", "close", "volume", "spread"] as const;

/** Extra columns are left out, since no job reads them. */
export function packCandles(candles: Candles): Uint8Array {
  const columns = COLUMNS.flatMap((name) => candles[name] ?? []);
  const values = new Float64Array(1 + columns.length * candles.length);
  values[0] = columns.length;
  for (const [index, column] of columns.entries()) values.set(column, 1 + index * candles.length);
  return new Uint8Array(values.buffer);
}

export function unpackCandles(bytes: Uint8Array): Candles {
  // The copy is aligned for floats, which a Buffer need not be.
  const values = new Float64Array(new Uint8Array(bytes).buffer, 0, Math.floor(bytes.length / 8));
  const length = (values.length - 1) / values[0];
  const fits = [COLUMNS.length - 1, COLUMNS.length].includes(values[0]) && Number.isInteger(length);
  if (!fits || !values.every(Number.isFinite)) throw new RangeError("The job's candles are damaged");
  const column = (index: number) => values.subarray(1 + index * length, 1 + (index + 1) * length);
  const columns = COLUMNS.slice(0, values[0]).map((name, index) => [name, column(index)]);
  return { length, ...Object.fromEntries(columns) };
}
