// A stand-in for the MetaTrader terminal, with the signatures of the MQL references. Define MQL4 for MetaTrader 4.
// It prints what an Expert Advisor does, and has the process that started it run ONNX models.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <string>
#include <vector>

#define input const
using std::string;
typedef long datetime;
typedef unsigned char uchar;
struct MqlRates { datetime time; double open, high, low, close; long tick_volume; int spread; long real_volume; };
struct MqlDateTime { int year, mon, day, hour, min, sec, day_of_week, day_of_year; };
enum { INIT_SUCCEEDED, INIT_FAILED, INVALID_HANDLE = -1 };
enum ENUM_TIMEFRAMES { PERIOD_CURRENT };
enum ENUM_TERMINAL_INFO_INTEGER { TERMINAL_TRADE_ALLOWED };
enum ENUM_MQL_INFO_INTEGER { MQL_TRADE_ALLOWED };
enum ENUM_SYMBOL_INFO_DOUBLE {
  SYMBOL_BID, SYMBOL_ASK, SYMBOL_TRADE_CONTRACT_SIZE, SYMBOL_TRADE_TICK_SIZE, SYMBOL_VOLUME_MIN, SYMBOL_VOLUME_MAX,
  SYMBOL_VOLUME_STEP
};
const string _Symbol = "TEST";
const double _Point = 0.01;
const int _Digits = 2;

namespace terminal {
double setting(const char *name, double usual) { return getenv(name) ? atof(getenv(name)) : usual; }
struct Position { long ticket, magic; string symbol; int side; double lots, price, stopLoss, takeProfit; };
struct Deal { long magic; double profit; };
const double CONTRACT = 100, SPREAD = setting("SPREAD", 0.5);
const bool hedging = setting("HEDGING", 1);
std::vector<MqlRates> bars;
std::vector<Position> positions;
std::vector<Deal> deals;
int bar, selected, lastError, failuresLeft = setting("FAILURES", 0);
long tickets = 100;
datetime now;

double quote(int side) { return bars[bar].open + (side > 0 ? SPREAD : 0); }

void close(int index, double price) {
  Position position = positions[index];
  deals.push_back({position.magic, position.side * position.lots * CONTRACT * (price - position.price)});
  printf("close %d %ld %.17g\n", bar, position.ticket, price);
  positions.erase(positions.begin() + index);
}

// The first orders fail with the code in FAILURE, after FAILURES_FROM good ones. It returns that code, or 0.
int trade(long magic, long ticket, int side, double lots, double price, double stopLoss, double takeProfit) {
  static int good = setting("FAILURES_FROM", 0);
  printf("request %d %ld %ld\n", bar, now - bars[bar].time, ticket);
  if (good-- <= 0 && failuresLeft-- > 0) return setting("FAILURE", 0);
  if (price != quote(side)) abort();
  for (size_t i = 0; i < positions.size(); i++) {
    if (ticket == 0 && !hedging && positions[i].symbol == _Symbol) abort();
    if (positions[i].ticket != ticket) continue;
    if (positions[i].side != -side || positions[i].lots != lots) abort();
    close(i, price);
    return 0;
  }
  if (ticket != 0) abort();
  positions.push_back({++tickets, magic, _Symbol, side, lots, price, stopLoss, takeProfit});
  printf("open %d %ld %d %.17g %.17g\n", bar, tickets, side, lots * CONTRACT, price);
  return 0;
}

// The losing end of a bar comes first.
void applyStops() {
  for (int i = positions.size() - 1; i >= 0; i--) {
    Position p = positions[i];
    double worst = p.side > 0 ? bars[bar].low : bars[bar].high + SPREAD;
    double best = p.side > 0 ? bars[bar].high : bars[bar].low + SPREAD;
    if (p.stopLoss && p.side * (worst - p.stopLoss) < 1e-9) close(i, p.stopLoss);
    else if (p.takeProfit && p.side * (best - p.takeProfit) > -1e-9) close(i, p.takeProfit);
  }
}

void write(const string &text) { fputs(text.c_str(), stdout); }
void write(double value) { printf("%.9g", value); }
template <size_t N> void writeAll(const float (&values)[N]) { printf(" |"); for (float value : values) printf(" %.9g", value); }
}  // namespace terminal

template <class... Parts> void Print(Parts... parts) { printf("print "); (terminal::write(parts), ...); puts(""); }
template <class... Parts> void Alert(Parts... parts) { printf("alert "); (terminal::write(parts), ...); puts(""); }
template <class Value> void ZeroMemory(Value &value) { memset(&value, 0, sizeof value); }
double MathAbs(double x) { return fabs(x); }
double MathExp(double x) { return exp(x); }
double MathFloor(double x) { return floor(x); }
double MathRound(double x) { return round(x); }
double MathMax(double a, double b) { return a > b ? a : b; }
double MathMin(double a, double b) { return a < b ? a : b; }
bool MathIsValidNumber(double x) { return std::isfinite(x); }
double NormalizeDouble(double x, int digits) { return round(x * pow(10, digits)) / pow(10, digits); }
int StringFind(string text, string part) { return text.find(part); }
int GetLastError() { return terminal::lastError; }
int TerminalInfoInteger(ENUM_TERMINAL_INFO_INTEGER) { return terminal::setting("TRADE_ALLOWED", 1); }
int MQLInfoInteger(ENUM_MQL_INFO_INTEGER) { return 1; }
int PeriodSeconds(ENUM_TIMEFRAMES) { return terminal::setting("PERIOD", 3600); }
datetime TimeCurrent() { return terminal::now; }

bool TimeToStruct(datetime time, MqlDateTime &date) {
  tm t = *gmtime(&time);
  date = {t.tm_year + 1900, t.tm_mon + 1, t.tm_mday, t.tm_hour, t.tm_min, t.tm_sec, t.tm_wday, t.tm_yday};
  return true;
}

// Position 0 is the forming bar, of which only the open is known.
template <size_t N> int CopyRates(string, ENUM_TIMEFRAMES, int start, int count, MqlRates (&rates)[N]) {
  using terminal::bar, terminal::bars;
  if (start != 0 || count > (int)N) abort();
  if (count > bar + 1) count = bar + 1;
  for (int i = 0; i < count; i++) rates[i] = bars[bar + 1 - count + i];
  rates[count - 1] = {bars[bar].time, bars[bar].open, bars[bar].open, bars[bar].open, bars[bar].open, 1, 0, 0};
  return count;
}

double SymbolInfoDouble(string, ENUM_SYMBOL_INFO_DOUBLE property) {
  using namespace terminal;
  double values[] = {quote(-1), quote(1), CONTRACT, 0.01, setting("MIN_LOTS", 0.01), setting("MAX_LOTS", 50), 0.01};
  return values[property];
}

#ifdef MQL4
// Predefined in MQL4, so generated code must leave these names alone.
int Ask, Bars, Bid, Close, Digits, High, Low, Open, Point, Time, Volume;
enum { OP_BUY, OP_SELL, SELECT_BY_POS = 0, MODE_TRADES = 0, clrNONE = -1 };
enum { ERR_MARKET_CLOSED = 132, ERR_PRICE_CHANGED = 135, ERR_OFF_QUOTES, ERR_REQUOTE = 138, ERR_TRADE_CONTEXT_BUSY = 146 };
#define SELECTED terminal::positions.at(terminal::selected)
int OrdersTotal() { return terminal::positions.size(); }
bool OrderSelect(int index, int, int) { return (terminal::selected = index) < OrdersTotal(); }
string OrderSymbol() { return SELECTED.symbol; }
int OrderType() { return SELECTED.side > 0 ? OP_BUY : OP_SELL; }
int OrderTicket() { return SELECTED.ticket; }
int OrderMagicNumber() { return SELECTED.magic; }
double OrderLots() { return SELECTED.lots; }
double OrderOpenPrice() { return SELECTED.price; }
double OrderSwap() { return 0; }

int OrderSend(string, int type, double lots, double price, int, double stopLoss, double takeProfit, string, int magic) {
  terminal::lastError = terminal::trade(magic, 0, type == OP_BUY ? 1 : -1, lots, price, stopLoss, takeProfit);
  return terminal::lastError ? -1 : terminal::tickets;
}

bool OrderClose(int ticket, double lots, double price, int, int) {
  return !(terminal::lastError = terminal::trade(0, ticket, -SELECTED.side, lots, price, 0, 0));
}
#else
enum ENUM_ACCOUNT_INFO_INTEGER { ACCOUNT_MARGIN_MODE };
enum ENUM_SYMBOL_INFO_INTEGER { SYMBOL_FILLING_MODE };
enum ENUM_POSITION_PROPERTY_INTEGER { POSITION_MAGIC, POSITION_TYPE };
enum ENUM_POSITION_PROPERTY_DOUBLE { POSITION_VOLUME, POSITION_PRICE_OPEN, POSITION_SWAP };
enum ENUM_POSITION_PROPERTY_STRING { POSITION_SYMBOL };
enum ENUM_DEAL_PROPERTY_INTEGER { DEAL_MAGIC };
enum ENUM_DEAL_PROPERTY_DOUBLE { DEAL_PROFIT, DEAL_SWAP, DEAL_COMMISSION, DEAL_FEE };
enum ENUM_DEAL_PROPERTY_STRING { DEAL_SYMBOL };
enum ENUM_TRADE_REQUEST_ACTIONS { TRADE_ACTION_DEAL = 1 };
enum ENUM_ORDER_TYPE { ORDER_TYPE_BUY, ORDER_TYPE_SELL };
enum ENUM_ORDER_TYPE_FILLING { ORDER_FILLING_FOK, ORDER_FILLING_IOC, ORDER_FILLING_RETURN };
enum { POSITION_TYPE_BUY, ACCOUNT_MARGIN_MODE_RETAIL_HEDGING = 2, SYMBOL_FILLING_FOK = 1, SYMBOL_FILLING_IOC = 2 };
enum { ONNX_DEFAULT, ONNX_NO_CONVERSION };
enum {
  TRADE_RETCODE_REQUOTE = 10004, TRADE_RETCODE_PLACED = 10008, TRADE_RETCODE_DONE, TRADE_RETCODE_DONE_PARTIAL,
  TRADE_RETCODE_MARKET_CLOSED = 10018, TRADE_RETCODE_PRICE_CHANGED = 10020, TRADE_RETCODE_PRICE_OFF,
  TRADE_RETCODE_TOO_MANY_REQUESTS = 10024, TRADE_RETCODE_INVALID_FILL = 10030
};
struct MqlTradeRequest {
  ENUM_TRADE_REQUEST_ACTIONS action; ulong magic; string symbol; double volume, price, sl, tp; ulong deviation;
  ENUM_ORDER_TYPE type; ENUM_ORDER_TYPE_FILLING type_filling; string comment; ulong position;
};
struct MqlTradeResult { uint retcode; };
#define SELECTED terminal::positions.at(terminal::selected)
long AccountInfoInteger(ENUM_ACCOUNT_INFO_INTEGER) { return terminal::hedging ? ACCOUNT_MARGIN_MODE_RETAIL_HEDGING : 0; }
long SymbolInfoInteger(string, ENUM_SYMBOL_INFO_INTEGER) { return terminal::setting("FILLING", SYMBOL_FILLING_FOK); }
int PositionsTotal() { return terminal::positions.size(); }
ulong PositionGetTicket(int index) { return terminal::selected = index, SELECTED.ticket; }
string PositionGetString(ENUM_POSITION_PROPERTY_STRING) { return SELECTED.symbol; }
long PositionGetInteger(ENUM_POSITION_PROPERTY_INTEGER p) { return p == POSITION_MAGIC ? SELECTED.magic : SELECTED.side < 0; }
double PositionGetDouble(ENUM_POSITION_PROPERTY_DOUBLE p) {
  return p == POSITION_VOLUME ? SELECTED.lots : p == POSITION_PRICE_OPEN ? SELECTED.price : 0;
}
bool HistorySelect(datetime, datetime) { return true; }
int HistoryDealsTotal() { return terminal::deals.size(); }
ulong HistoryDealGetTicket(int index) { return index + 1; }
string HistoryDealGetString(ulong, ENUM_DEAL_PROPERTY_STRING) { return _Symbol; }
long HistoryDealGetInteger(ulong deal, ENUM_DEAL_PROPERTY_INTEGER) { return terminal::deals.at(deal - 1).magic; }
double HistoryDealGetDouble(ulong deal, ENUM_DEAL_PROPERTY_DOUBLE p) {
  return p == DEAL_PROFIT ? terminal::deals.at(deal - 1).profit : 0;
}

// As in the terminal, true does not mean that the order was filled.
bool OrderSend(MqlTradeRequest &r, MqlTradeResult &result) {
  long modes = SymbolInfoInteger(r.symbol, SYMBOL_FILLING_MODE);
  if (r.action != TRADE_ACTION_DEAL || r.symbol != _Symbol) abort();
  bool allowed = r.type_filling == ORDER_FILLING_RETURN ? modes == 0 : modes & (1 << r.type_filling);
  int side = r.type == ORDER_TYPE_BUY ? 1 : -1;
  int code = allowed ? terminal::trade(r.magic, r.position, side, r.volume, r.price, r.sl, r.tp) : TRADE_RETCODE_INVALID_FILL;
  result.retcode = code ? code : TRADE_RETCODE_DONE;
  return true;
}

namespace terminal {
std::vector<size_t> inputSizes, outputSizes;
template <size_t N> bool addPort(std::vector<size_t> &sizes, long index, const ulong (&shape)[N]) {
  sizes.push_back(1);
  for (ulong length : shape) sizes.back() *= length;
  return index + 1 == (long)sizes.size();
}
template <size_t N> bool pass(size_t port, float (&values)[N]) {
  if (port < inputSizes.size()) return writeAll(values), N == inputSizes[port];
  if (port == inputSizes.size()) puts(""), fflush(stdout);
  for (float &value : values) if (scanf("%f", &value) != 1) abort();
  return N == outputSizes.at(port - inputSizes.size());
}
}  // namespace terminal
template <size_t N> long OnnxCreateFromBuffer(const uchar (&)[N], ulong) { return 1; }
template <size_t N> bool OnnxSetInputShape(long, long index, const ulong (&shape)[N]) {
  return terminal::addPort(terminal::inputSizes, index, shape);
}
template <size_t N> bool OnnxSetOutputShape(long, long index, const ulong (&shape)[N]) {
  return terminal::addPort(terminal::outputSizes, index, shape);
}
template <class... Arrays> bool OnnxRun(long, ulong, Arrays &...arrays) {
  size_t port = 0;
  printf("onnx");
  return (terminal::pass(port++, arrays) && ...);
}
bool OnnxRelease(long) { return true; }
#endif

#include "expert.mq"

// Each bar from START on gets three ticks at its open, but for those from OFFLINE_FROM up to OFFLINE_TO.
int main(int, char **arguments) {
  using namespace terminal;
  FILE *file = fopen(arguments[1], "r");
  for (MqlRates r = {}; fscanf(file, "%ld %lf %lf %lf %lf %ld", &r.time, &r.open, &r.high, &r.low, &r.close, &r.tick_volume) == 6;)
    bars.push_back(r);
  positions.push_back({1, Magic, "OTHER", 1, 1, 1, 0, 0});
  if (setting("STRANGER", 0)) positions.push_back({2, 0, _Symbol, 1, 1, 1, 0, 0});
  if (OnInit() != INIT_SUCCEEDED) return OnDeinit(0), 0;
  for (bar = setting("START", 0); bar < (int)bars.size(); bar++) {
    if (bar < setting("OFFLINE_FROM", 0) || bar >= setting("OFFLINE_TO", 0)) {
      for (int second : {0, 5, 15}) now = bars[bar].time + second, OnTick();
      printf("bar %d %d", bar - 1, (int)Choose()), writeAll(features), writeAll(outputs), puts("");
    }
    applyStops();
  }
  OnDeinit(0);
}
