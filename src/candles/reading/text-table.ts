import { dsvFormat } from "d3-dsv";
import { CandleError } from "./options.ts";
import { headOf, isBlank, type Row, type Table } from "./table.ts";

/** The comma is last, since it is also a decimal mark. */
const DELIMITERS = ["\t", ";", "|", ","];
const LONGEST_LINE = 100_000;
const SHORTEST_BAR = "1e9,1,1,1,1".length;

/** Delimited text as a table. */
export function textTable(source: string): Table {
  const text = source.replace(/\r(?!\n)/g, "\n");
  const delimiter = findDelimiter(text, 4) ?? findDelimiter(text, 2) ?? " ";
  const cellsHoldCommas = text.includes(delimiter === "," ? '"' : ",");
  return {
    format: "text",
    delimiter,
    pointOnly: !cellsHoldCommas && !/\.\d{3}\.\d{3}/.test(text),
    capacity: Math.min(countLines(text), Math.ceil(text.length / SHORTEST_BAR) + 1),
    rows: () => splitRows(text, delimiter),
  };
}

/** The first delimiter that cuts a fair share of the opening lines into so many fields. */
function findDelimiter(text: string, fields: number): string | undefined {
  const isWide = ({ cells }: Row) => cells.filter((cell) => !isBlank(cell)).length >= fields;
  const wideRows = DELIMITERS.map((delimiter) => headOf(splitRows(text, delimiter)).filter(isWide).length);
  return DELIMITERS.find((_, index) => wideRows[index] > Math.max(...wideRows) / 2);
}

function countLines(text: string): number {
  let lines = 1;
  for (let end = text.indexOf("\n"); end >= 0; end = text.indexOf("\n", end + 1)) lines++;
  return lines;
}

/** Goes line by line, so that a stray quote cannot swallow the bars after it. */
function* splitRows(text: string, delimiter: string): Generator<Row> {
  const { parseRows } = dsvFormat(delimiter);
  const spaceBeforeQuote = new RegExp(`(^|[${delimiter}]) +"`, "g");
  for (let start = 0, number = 1; start < text.length; number++) {
    const lineBreak = text.indexOf("\n", start);
    const end = lineBreak < 0 ? text.length : lineBreak;
    if (end - start > LONGEST_LINE) {
      throw new CandleError(
        `Line ${number} is over ${LONGEST_LINE} characters long, so this is not a table of candles`,
      );
    }
    let line = text.slice(start, end);
    start = end + 1;
    if (delimiter === " ") line = line.trim().replace(/ +/g, " ");
    if (line.includes(' "')) line = line.replace(spaceBeforeQuote, '$1"');
    if (line !== "" && line !== "\r") yield { number, cells: parseRows(line)[0] };
  }
}
