import crc32 from "crc-32";
import { SECOND, timeframeName } from "../../candles/timeframe.ts";
import { LiveTrader } from "../../live/trader.ts";
import type { Trader } from "../../trader/trader.ts";
import { agentModelCode } from "./agent-model.ts";
import { candleModelCode } from "./candle-model.ts";
import { longestPeriod } from "./features.ts";
import { orderCode } from "./orders.ts";
import type { Platform } from "./platforms.ts";
import { selfTestCode } from "./self-test.ts";
import { heading, quoted } from "./syntax.ts";

const EVENTS = `${heading("Events")}

int Refuse(string reason) {
  Alert("candlenet will not trade ", _Symbol, ": ", reason);
  return INIT_FAILED;
}

int OnInit() {
  if (Magic <= 0) return Refuse("Magic must be above 0, or trades made by hand would count as its own.");
  if (Lots < 0 || Deviation < 0) return Refuse("Lots and Deviation must not be negative.");
  if (BAR_SECONDS != 0 && PeriodSeconds(PERIOD_CURRENT) != BAR_SECONDS)
    return Refuse("the model needs a chart of timeframe " + TIMEFRAME + ".");
  if (STACKING && !IsHedging()) return Refuse("the model stacks positions, which needs a hedging account.");
  if (!OpenModel()) return Refuse("the network did not load. The Experts log may say why.");
  if (!PassesSelfTest()) return Refuse("the self-test failed, so it would not decide as it did in the backtest.");
  if (TRAINED_ON != "" && StringFind(_Symbol, TRAINED_ON) < 0)
    Alert("candlenet: the model was trained on ", TRAINED_ON, ", but this chart is ", _Symbol, ".");
  if (!TerminalInfoInteger(TERMINAL_TRADE_ALLOWED) || !MQLInfoInteger(MQL_TRADE_ALLOWED))
    Alert("candlenet: automated trading is off, in the terminal or for this Expert Advisor. No order will go out.");
  // A change of inputs or of chart keeps the global variables.
  Restart();
  ZeroMemory(plan);
  startTime = 0;
  currentBar = 0;
  Print("candlenet: the self-test passed. Decisions start with the next bar.");
  return INIT_SUCCEEDED;
}

void OnDeinit(const int reason) { CloseModel(); }

// Takes in the closed bars that it has not seen, and decides on the last of them.
void OnNewBar() {
  int count = CopyRates(_Symbol, PERIOD_CURRENT, 0, HISTORY, history);
  if (count < 1) return;
  currentBar = history[count - 1].time;
  if (barsSeen <= WARM_UP) Restart(); // more history may have arrived
  for (int i = 0; i < count - 1; i++)
    if (history[i].time > lastClosed) Take(history[i]);
  // The bar in which it starts may be far on, and may have been traded before a restart.
  if (currentBar <= startTime) return;
  Action action = ACTION_WAIT;
  if (barsSeen <= WARM_UP) Print("candlenet: warming up, with ", barsSeen, " of ", WARM_UP + 1, " bars.");
  else if (Evaluate(false)) action = Choose();
  else Alert("candlenet: the network failed on ", _Symbol, ", error ", GetLastError(), ". This bar is skipped.");
  MakePlan(action);
}

void OnTick() {
  if (startTime == 0) startTime = TimeCurrent();
  MqlRates latest[1];
  if (CopyRates(_Symbol, PERIOD_CURRENT, 0, 1, latest) != 1) return;
  if (latest[0].time > currentBar) OnNewBar();
  if (latest[0].time <= currentBar) FollowPlan();
}`;

/** What an Expert Advisor is called, and what the agent's ONNX file beside it is. */
export interface ExpertNames {
  name: string;
  resource: string;
}

/** The source of an Expert Advisor that trades as the model does in a backtest. */
export function expertSource(trader: Trader, platform: Platform, { name, resource }: ExpertNames): string {
  const { model, profile } = trader;
  const { training } = profile;
  const timeframe = training ? timeframeName(training.timeframe) : "";
  if (training && !platform.timeframes.includes(timeframe)) {
    throw new RangeError(`${platform.title} has no ${timeframe} chart, which is the model's timeframe`);
  }
  // The recipe is refused for what MetaTrader lacks before it is checked for what this process lacks.
  if (profile.kind === "agent") longestPeriod(profile.recipe);
  const live = new LiveTrader(trader, { fractions: [] });
  const modelCode =
    profile.kind === "agent"
      ? agentModelCode(model, profile, live.terms, resource)
      : candleModelCode(model, profile.threshold);
  const price = training ? Math.abs(training.prices[1]) || 1 : 1;

  return `// An Expert Advisor for ${platform.title}, written by candlenet. To change the model, export it again.
// A backtest is no promise of profit. Run it in the Strategy Tester and on a demo account first.
${platform.properties}

input double Lots = 0; // Lots in a trade (0: the size in the model's training)
input int Magic = ${(crc32.str(name) >>> 2) + 1}; // Magic number, which marks its own positions
input int Deviation = 10; // Largest slippage in points

#define WARM_UP ${live.warmUpBars}
#define HISTORY ${live.warmUpBars + modelCode.settlingBars + 2}
const int BAR_SECONDS = ${(training?.timeframe ?? 0) / SECOND}; // 0: any chart
const string TIMEFRAME = ${quoted(timeframe)};
const string TRAINED_ON = ${quoted(training?.symbol ?? "")};

MqlRates history[HISTORY];
datetime startTime, currentBar, lastClosed;
int barsSeen;

${orderCode(live.terms, platform)}

${heading("The model")}

${modelCode.code}

void Restart() {
  ResetModel();
  barsSeen = 0;
  lastClosed = 0;
}

void Take(const MqlRates &bar) {
  Observe(bar);
  barsSeen++;
  lastClosed = bar.time;
}

${selfTestCode(live, modelCode, price)}

${EVENTS}
`;
}
