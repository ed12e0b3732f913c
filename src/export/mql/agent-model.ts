import type { Terms } from "../../backtest/terms.ts";
import { sizeOf } from "../../graph/shape.ts";
import type { Model } from "../../model/model.ts";
import type { AgentRule } from "../../trader/agent-rule.ts";
import { marketSize, type ObservationLayout } from "../../trader/observation.ts";
import { featureCode, longestPeriod } from "./features.ts";
import type { ModelCode } from "./model-code.ts";
import { quoted, real } from "./syntax.ts";

/** After this many periods, what an exponential average started from has faded below float32's precision. */
const SETTLING_PERIODS = 20;

const POSITION_ACCOUNT = `void WriteAccount(bool flat) {
  observation[MARKET_SIZE] = (float)(!flat && Count(true, 1) > 0 ? 1 : 0);
  observation[MARKET_SIZE + 1] = (float)(!flat && Count(true, -1) > 0 ? 1 : 0);
}`;

const originalAccount = ({ leverage, contractSize }: Terms) => `double ClosedProfit() {
  double total = 0;
  if (!HistorySelect(startTime, TimeCurrent() + 1)) return total;
  for (int i = HistoryDealsTotal() - 1; i >= 0; i--) {
    ulong deal = HistoryDealGetTicket(i);
    if (HistoryDealGetInteger(deal, DEAL_MAGIC) != Magic || HistoryDealGetString(deal, DEAL_SYMBOL) != _Symbol) continue;
    total += HistoryDealGetDouble(deal, DEAL_PROFIT) + HistoryDealGetDouble(deal, DEAL_SWAP) +
             HistoryDealGetDouble(deal, DEAL_COMMISSION) + HistoryDealGetDouble(deal, DEAL_FEE);
  }
  return total;
}

// The account as in training: its deposit, and only this Expert Advisor's trades, valued at the last close.
void WriteAccount(bool flat) {
  double units[2] = {0, 0}, profits[2] = {0, 0}, margins[2] = {0, 0}; // long, short
  double floating = 0;
  Holding holding;
  for (int i = flat ? -1 : CountHoldings() - 1; i >= 0; i--) {
    if (!ReadHolding(i, holding) || !holding.own) continue;
    int at = holding.side > 0 ? 0 : 1;
    double size = holding.lots * SymbolInfoDouble(_Symbol, SYMBOL_TRADE_CONTRACT_SIZE);
    double exitPrice = previousClose + at * (Quote(1) - Quote(-1));
    double gain = holding.side * size * (exitPrice - holding.price);
    double profit = CONVERSION > 0 ? gain * CONVERSION : Per(gain, MathAbs(previousClose));
    units[at] += size;
    profits[at] += profit;
    margins[at] += size * UnitValue(holding.price) / ${real(leverage)};
    floating += profit + holding.swap;
  }
  double balance = flat ? DEPOSIT : DEPOSIT + ClosedProfit();
  double equity = balance + floating;
  double margin = MathMax(margins[0], margins[1]);
${[
  "balance",
  "equity",
  "equity - margin",
  "Per(100 * equity, margin)",
  "floating",
  `units[0] / ${real(contractSize)}`,
  `units[1] / ${real(contractSize)}`,
  "profits[0]",
  "profits[1]",
]
  .map((value, index) => `  observation[MARKET_SIZE + ${index}] = (float)(${value});`)
  .join("\n")}
}`;

const ACCOUNTS: Record<ObservationLayout["account"], (terms: Terms) => string> = {
  position: () => POSITION_ACCOUNT,
  original: originalAccount,
};

/** The agent: its recipe as code, and its network as an ONNX file that the compiler embeds from `resource`. */
export function agentModelCode(model: Model, rule: AgentRule, terms: Terms, resource: string): ModelCode {
  const { recipe } = rule;
  const width = recipe.features.length;
  const code = `#resource ${quoted(resource)} as uchar ONNX_FILE[]
#define MARKET_SIZE ${marketSize(rule)}

${featureCode(recipe)}

${sessionCode(model)}

void Observe(const MqlRates &bar) {
  ComputeFeatures(bar);
  for (int i = 0; i < MARKET_SIZE - ${width}; i++) observation[i] = observation[i + ${width}];
  for (int i = 0; i < ${width}; i++) observation[MARKET_SIZE - ${width} + i] = features[i];
}

${ACCOUNTS[rule.account](terms)}

bool Evaluate(bool inSelfTest) {
  WriteAccount(inSelfTest);
  return RunNetwork();
}

// The action of the highest value, once a hurdle has come off those of buying and selling.
Action Choose() {
  float scores[4];
  for (int i = 0; i < 4; i++) scores[i] = (float)(i < 2 ? outputs[i] - ${real(rule.hurdle)} : (double)outputs[i]);
  int best = 0;
  for (int i = 1; i < 4; i++)
    if (scores[i] > scores[best]) best = i;
  return (Action)best;
}`;
  return { code, recipe, settlingBars: SETTLING_PERIODS * longestPeriod(recipe), tolerance: 1e-3 };
}

/** A session keeps no state, so each recurrent state goes in and comes out as an array of its own. */
function sessionCode({ inputShape, outputShape, stateSlots }: Model): string {
  const states = stateSlots.map(({ shape }, index) => ({ name: `state${index}`, shape }));
  const inputs = [{ name: "observation", shape: inputShape }, ...states];
  const results = [
    { name: "outputs", shape: outputShape },
    ...states.map((port) => ({ ...port, name: `${port.name}Next` })),
  ];
  const ports = [...inputs, ...results];
  const lines = <Item>(items: Item[], line: (item: Item, index: number) => string) =>
    items.map((item, index) => `${line(item, index)}\n`).join("");
  const setShapes = (side: string, own: typeof ports) =>
    lines(own, ({ name }, index) => `  if (!OnnxSet${side}Shape(session, ${index}, ${name}Shape)) return false;`);

  return `// The observation holds the window's features, oldest bar first, and then the account. The network scales it.
// The outputs are the values of buy, sell, close and wait.
${lines(ports, ({ name, shape }) => `float ${name}[${sizeOf(shape)}];\nconst ulong ${name}Shape[] = {1, ${shape.join(", ")}};`)}long session = INVALID_HANDLE;

bool OpenModel() {
  session = OnnxCreateFromBuffer(ONNX_FILE, ONNX_DEFAULT);
  if (session == INVALID_HANDLE) return false;
${setShapes("Input", inputs)}${setShapes("Output", results)}  return true;
}

void CloseModel() {
  if (session != INVALID_HANDLE) OnnxRelease(session);
  session = INVALID_HANDLE;
}

void ResetModel() {
${lines(inputs, ({ name }) => `  ZeroMemory(${name});`)}  ZeroMemory(averages);
}

bool RunNetwork() {
  if (!OnnxRun(session, ONNX_NO_CONVERSION, ${ports.map(({ name }) => name).join(", ")})) return false;
  for (int i = 0; i < 4; i++)
    if (!MathIsValidNumber(outputs[i])) return false;
${lines(states, ({ name, shape }) => `  for (int i = 0; i < ${sizeOf(shape)}; i++) ${name}[i] = ${name}Next[i];`)}  return true;
}`;
}
