import { CandleError, quote } from "./options.ts";
import { type Cell, countOf, type Table } from "./table.ts";

/** How deep inside an API's reply the candles are looked for. */
const DEEPEST_WRAPPING = 4;
/** Later records may add keys, as when the first has no volume. */
const RECORDS_NAMING_COLUMNS = 100;
/** A long list is parsed this many characters at a time, as it takes ten times its size in memory. */
const PART_LENGTH = 1 << 16;
const LIST_OF_FLAT_RECORDS = /^\[\s*[[{][^[\]{}]*[\]}]\s*,\s*[[{]/;

/** A list of arrays, or of objects, as a table. */
export function recordTable(records: readonly unknown[], format: "json" | "rows"): Table {
  return tableOfParts(() => [records], records.length, format);
}

function tableOfParts(parts: () => Iterable<readonly unknown[]>, capacity: number, format: Table["format"]): Table {
  const [first] = parts();
  const named = first.slice(0, RECORDS_NAMING_COLUMNS).filter(isObject);
  const names = isObject(first[0]) ? [...new Set(named.flatMap(Object.keys))] : undefined;
  const cellsOf = (record: unknown, number: number) => {
    if (names && isObject(record)) return names.map((name) => toCell(record[name]));
    if (!names && Array.isArray(record)) return [...record].map(toCell);
    throw new CandleError(`Row ${number} is ${quote(toCell(record))}; rows must be all arrays or all objects`);
  };
  return {
    format,
    names,
    capacity,
    *rows() {
      let number = 0;
      for (const part of parts()) for (const record of part) yield { number: ++number, cells: cellsOf(record, number) };
    },
  };
}

/** JSON, or one JSON value a line, as a table. */
export function jsonTable(source: string): Table {
  const isValuePerLine = /^[[{].*[\]}]\r?\n[[{]/.test(source.slice(0, PART_LENGTH));
  const text = isValuePerLine ? `[${source.replace(/\n\s*/g, ",\n")}]` : source;
  if (LIST_OF_FLAT_RECORDS.test(text.slice(0, PART_LENGTH))) {
    return tableOfParts(() => parseParts(text), countOf(text, "[") + countOf(text, "{"), "json");
  }
  const records = findRecords(parseJson(text), 0);
  if (!records) throw new CandleError("The JSON holds no list of candles");
  return recordTable(records, "json");
}

function* parseParts(list: string): Generator<unknown[]> {
  const between = /[\]}]\s*,(?=\s*[[{])/g;
  for (let start = 1, rowsBefore = 0; start < list.length; ) {
    between.lastIndex = start + PART_LENGTH;
    const end = between.test(list) ? between.lastIndex : undefined;
    const part = parseJson(end ? `[${list.slice(start, end - 1)}]` : `[${list.slice(start)}`, rowsBefore) as unknown[];
    yield part;
    rowsBefore += part.length;
    start = end ?? list.length;
  }
}

function parseJson(text: string, rowsBefore = 0): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    const place = rowsBefore > 0 ? ` after row ${rowsBefore}` : "";
    const reason = (cause as Error).message.replace(/\s+/g, " ");
    throw new CandleError(`The file is not valid JSON${place}: ${reason}`, { cause });
  }
}

/** Finds candles kept as a list, as one list per column, or as an object keyed by date. */
function findRecords(value: unknown, depth: number): unknown[] | undefined {
  if (typeof value !== "object" || value === null || depth > DEEPEST_WRAPPING) return undefined;
  if (Array.isArray(value) && isRecord(value[0])) return value;
  const entries = Object.entries(value);
  if (entries.length > 0 && entries.every(([key, record]) => /^\d{4}/.test(key) && isRecord(record))) {
    return entries.map(([time, record]) => ({ time, ...record }));
  }
  const columns = entries.filter(([, column]) => Array.isArray(column) && typeof column[0] !== "object");
  if (columns.length >= 5 && columns.every(([, column]) => column.length === columns[0][1].length)) {
    return Array.from(columns[0][1], (_, row) =>
      Object.fromEntries(columns.map(([key, column]) => [key, column[row]])),
    );
  }
  for (const [, inner] of entries) {
    const records = findRecords(inner, depth + 1);
    if (records) return records;
  }
  return undefined;
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function isRecord(value: unknown): boolean {
  return typeof value === "object" && value !== null && Object.keys(value).length >= 4;
}

function toCell(value: unknown): Cell {
  if (typeof value === "number" || typeof value === "string") return value;
  if (value instanceof Date) return value.toJSON() ?? "Invalid Date";
  if (value === null || value === undefined) return "";
  return typeof value === "object" ? "[object]" : String(value);
}
