"""Times vectorbt for jobs/backtest.ts: `python vectorbt-signals.py PROBLEM < opens, closes and columns of action codes`."""

import json
import statistics
import sys
import timeit

import numpy
import vectorbt

BUY, SELL, CLOSE, WAIT = range(4)

problem = json.loads(sys.argv[1])
bars = problem["bars"]
data = sys.stdin.buffer.read()
opens, closes = numpy.frombuffer(data, numpy.float64, 2 * bars).reshape(2, bars, 1).copy()
# An action fills at the next open. vectorbt goes down one column at a time, so columns are kept contiguous.
codes = numpy.roll(numpy.frombuffer(data, numpy.uint8, offset=16 * bars).reshape(-1, bars), 1, axis=1).T
codes[0] = WAIT
buys, sells, exits = codes == BUY, codes == SELL, codes == CLOSE


def simulate():
    return vectorbt.Portfolio.from_signals(
        closes,
        entries=buys,
        exits=exits,
        short_entries=sells,
        short_exits=exits,
        price=opens,
        size=problem["units"],
        fees=problem["commissionRate"],
        init_cash=problem["deposit"],
        freq="1h",
    )


def measure():
    portfolio = simulate()
    trades = portfolio.trades
    return portfolio.total_profit(), portfolio.max_drawdown(), portfolio.sharpe_ratio(), trades.win_rate(), trades.pnl.mean()


def milliseconds(work):
    return 1000 * statistics.median(timeit.repeat(work, number=1, repeat=3))


# The first call compiles.
profits = measure()[0].tolist()
print(json.dumps({"simulation": milliseconds(simulate), "withMetrics": milliseconds(measure), "profits": profits}))
