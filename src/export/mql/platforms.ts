/** All that differs between MetaTrader 5 and 4: how positions are read, and how an order is sent. */

const MQL5 = `
bool IsHedging() { return AccountInfoInteger(ACCOUNT_MARGIN_MODE) == ACCOUNT_MARGIN_MODE_RETAIL_HEDGING; }

int CountHoldings() { return PositionsTotal(); }

// False unless there is a position in this symbol at the index.
bool ReadHolding(int index, Holding &holding) {
  holding.ticket = PositionGetTicket(index);
  if (holding.ticket == 0 || PositionGetString(POSITION_SYMBOL) != _Symbol) return false;
  holding.own = PositionGetInteger(POSITION_MAGIC) == Magic;
  holding.side = PositionGetInteger(POSITION_TYPE) == POSITION_TYPE_BUY ? 1 : -1;
  holding.lots = PositionGetDouble(POSITION_VOLUME);
  holding.price = PositionGetDouble(POSITION_PRICE_OPEN);
  holding.swap = PositionGetDouble(POSITION_SWAP);
  return true;
}

ENUM_ORDER_TYPE_FILLING AllowedFilling() {
  long modes = SymbolInfoInteger(_Symbol, SYMBOL_FILLING_MODE);
  if ((modes & SYMBOL_FILLING_FOK) != 0) return ORDER_FILLING_FOK;
  if ((modes & SYMBOL_FILLING_IOC) != 0) return ORDER_FILLING_IOC;
  return ORDER_FILLING_RETURN;
}

// Sends a market order, which closes the position with this ticket unless that is 0.
bool Send(int side, double lots, double price, double stopLoss, double takeProfit, ulong ticket) {
  MqlTradeRequest request = {};
  MqlTradeResult result = {};
  request.action = TRADE_ACTION_DEAL;
  request.magic = (ulong)Magic;
  request.symbol = _Symbol;
  request.position = ticket;
  request.type = side > 0 ? ORDER_TYPE_BUY : ORDER_TYPE_SELL;
  request.type_filling = AllowedFilling();
  request.volume = lots;
  request.price = price;
  request.sl = stopLoss;
  request.tp = takeProfit;
  request.deviation = (ulong)Deviation;
  request.comment = "candlenet";
  bool accepted = OrderSend(request, result);
  uint code = result.retcode;
  if (accepted && (code == TRADE_RETCODE_DONE || code == TRADE_RETCODE_PLACED)) return true;
  if (code == TRADE_RETCODE_DONE_PARTIAL)
    return Failed((int)code, ticket != 0 && request.type_filling == ORDER_FILLING_IOC);
  return Failed((int)code, code == TRADE_RETCODE_REQUOTE || code == TRADE_RETCODE_PRICE_CHANGED ||
                code == TRADE_RETCODE_PRICE_OFF || code == TRADE_RETCODE_MARKET_CLOSED ||
                code == TRADE_RETCODE_TOO_MANY_REQUESTS);
}`;

const MQL4 = `
bool IsHedging() { return true; }

int CountHoldings() { return OrdersTotal(); }

// False unless there is a position in this symbol at the index.
bool ReadHolding(int index, Holding &holding) {
  if (!OrderSelect(index, SELECT_BY_POS, MODE_TRADES) || OrderSymbol() != _Symbol) return false;
  if (OrderType() != OP_BUY && OrderType() != OP_SELL) return false;
  holding.ticket = (ulong)OrderTicket();
  holding.own = OrderMagicNumber() == Magic;
  holding.side = OrderType() == OP_BUY ? 1 : -1;
  holding.lots = OrderLots();
  holding.price = OrderOpenPrice();
  holding.swap = OrderSwap();
  return true;
}

// Sends a market order, which closes the position with this ticket unless that is 0.
bool Send(int side, double lots, double price, double stopLoss, double takeProfit, ulong ticket) {
  int type = side > 0 ? OP_BUY : OP_SELL;
  if (ticket != 0 && OrderClose((int)ticket, lots, price, Deviation, clrNONE)) return true;
  if (ticket == 0 && OrderSend(_Symbol, type, lots, price, Deviation, stopLoss, takeProfit, "candlenet", Magic) >= 0)
    return true;
  int code = GetLastError();
  return Failed(code, code == ERR_REQUOTE || code == ERR_PRICE_CHANGED || code == ERR_OFF_QUOTES ||
                code == ERR_MARKET_CLOSED || code == ERR_TRADE_CONTEXT_BUSY);
}`;

/** One of the two terminals. */
export interface Platform {
  title: string;
  /** What must stand at the top of a file. */
  properties: string;
  /** The charts that it has. */
  timeframes: readonly string[];
  /** Defines `IsHedging`, `CountHoldings`, `ReadHolding` and `Send`. */
  code: string;
}

export const PLATFORMS = {
  mql5: {
    title: "MetaTrader 5",
    properties: '#property version "1.00"',
    timeframes: "M1 M2 M3 M4 M5 M6 M10 M12 M15 M20 M30 H1 H2 H3 H4 H6 H8 H12 D1 W1 MN1".split(" "),
    code: MQL5,
  },
  mql4: {
    title: "MetaTrader 4",
    properties: '#property version "1.00"\n#property strict',
    timeframes: "M1 M5 M15 M30 H1 H4 D1 W1 MN1".split(" "),
    code: MQL4,
  },
} satisfies Record<string, Platform>;
