import type { Terms } from "../../backtest/terms.ts";
import type { Platform } from "./platforms.ts";
import { heading, real } from "./syntax.ts";

/** The broker's rules in a terminal: which positions an action opens and closes, their size, and their stops. */
export function orderCode(terms: Terms, platform: Platform): string {
  return `${heading("Orders")}

const double DEPOSIT = ${real(terms.deposit)};
const double UNITS = ${real(terms.units ?? 0)}; // 0: each trade is worth DEPOSIT at its entry price
const double CONVERSION = ${real(terms.conversion === "base" ? 0 : terms.conversion)}; // 0: by the pair's own price
const double STOP_LOSS = ${real(terms.stopLoss ?? 0)}; // a distance in price; 0: none
const double TAKE_PROFIT = ${real(terms.takeProfit ?? 0)};
const bool STACKING = ${terms.stacking};
const int RETRY_SECONDS = 10;

enum Action { ACTION_BUY, ACTION_SELL, ACTION_CLOSE, ACTION_WAIT };

// A side is 1 for long and -1 for short.
struct Holding { ulong ticket; bool own; int side; double lots; double price; double swap; };

// What is still to be done about the last decision.
struct Plan { bool mustClose; bool closeSent; int entrySide; datetime nextTry; };
Plan plan;

// As Send, it returns false if the order is to be sent again. One that may have been filled never is.
bool Failed(int code, bool tryAgain) {
  if (!tryAgain) {
    Alert("candlenet: an order on ", _Symbol, " was not confirmed in full, code ", code, ". Check the position.");
    return true;
  }
  Print("candlenet: an order was not filled, code ", code, ". It will be sent again.");
  plan.nextTry = TimeCurrent() + RETRY_SECONDS;
  return false;
}
${platform.code}

// Positions in this symbol, either the Expert Advisor's own or the others. Side 0 counts both sides.
int Count(bool own, int side) {
  int count = 0;
  Holding holding;
  for (int i = CountHoldings() - 1; i >= 0; i--)
    if (ReadHolding(i, holding) && holding.own == own && (side == 0 || holding.side == side)) count++;
  return count;
}

double Quote(int side) { return SymbolInfoDouble(_Symbol, side > 0 ? SYMBOL_ASK : SYMBOL_BID); }

double UnitValue(double price) { return CONVERSION > 0 ? CONVERSION * MathAbs(price) : 1.0; }

// Rounded down to the symbol's step and maximum. Below its minimum it is 0: a trade is never made larger.
double LotsAt(double price) {
  double contract = SymbolInfoDouble(_Symbol, SYMBOL_TRADE_CONTRACT_SIZE);
  double step = SymbolInfoDouble(_Symbol, SYMBOL_VOLUME_STEP);
  if (contract <= 0 || step <= 0 || UnitValue(price) <= 0) return 0.0;
  double units = UNITS > 0 ? UNITS : DEPOSIT / UnitValue(price);
  double wanted = MathMin(Lots > 0 ? Lots : units / contract, SymbolInfoDouble(_Symbol, SYMBOL_VOLUME_MAX));
  double lots = NormalizeDouble(MathFloor(wanted / step + 1.0e-7) * step, 8);
  return lots < SymbolInfoDouble(_Symbol, SYMBOL_VOLUME_MIN) - 1.0e-9 ? 0.0 : lots;
}

double StopAt(double price, double distance) {
  double tick = MathMax(SymbolInfoDouble(_Symbol, SYMBOL_TRADE_TICK_SIZE), _Point);
  return distance == 0 ? 0.0 : NormalizeDouble(MathRound((price + distance) / tick) * tick, _Digits);
}

bool SendEntry(int side) {
  double price = Quote(side);
  double lots = LotsAt(price);
  if (!IsHedging() && Count(false, 0) > 0)
    Alert("candlenet: no trade, since this netting account would merge it with another position in ", _Symbol, ".");
  else if (lots == 0)
    Alert("candlenet: no trade, since its size is below the minimum for ", _Symbol, ". Set the input Lots.");
  else
    return Send(side, lots, price, StopAt(price, -side * STOP_LOSS), StopAt(price, side * TAKE_PROFIT), 0);
  return true;
}

bool SendCloses() {
  bool sent = true;
  Holding holding;
  for (int i = CountHoldings() - 1; i >= 0; i--)
    if (ReadHolding(i, holding) && holding.own)
      sent = Send(-holding.side, holding.lots, Quote(-holding.side), 0.0, 0.0, holding.ticket) && sent;
  return sent;
}

// An entry lapses with its bar. A close stands until it is done, or another decision replaces it.
void MakePlan(Action action) {
  int side = action == ACTION_BUY ? 1 : (action == ACTION_SELL ? -1 : 0);
  bool held = side != 0 && !STACKING && Count(true, side) > 0;
  if (action != ACTION_WAIT) plan.mustClose = side == 0 || (!STACKING && !held);
  plan.entrySide = held ? 0 : side;
  plan.closeSent = false;
  plan.nextTry = 0;
}

// A reversal opens its new position only once the old one is gone.
void FollowPlan() {
  if (TimeCurrent() < plan.nextTry) return;
  if (plan.mustClose && !plan.closeSent) plan.closeSent = SendCloses();
  if (plan.mustClose) plan.mustClose = Count(true, 0) > 0;
  if (!plan.mustClose && plan.entrySide != 0 && SendEntry(plan.entrySide)) plan.entrySide = 0;
}`;
}
