package usage

import (
	"fmt"
	"math"

	"simplecode/internal/catalog"
	"simplecode/ipc"
	"simplecode/memory/ledger"
)

// Prices has the price of each model that has one, by provider/model.
type Prices map[string]*catalog.Price

// Cost returns the dollars for one request, or nil if its model has no price. Every cost is worked out here.
func (p Prices) Cost(model string, u ledger.Usage) *float64 {
	price := p[model]
	if price == nil {
		return nil
	}
	cost := price.Cost(u.Input, u.Output, u.CacheRead, u.CacheWrite)
	if u.HourCache {
		cost += price.HourCacheSurcharge(u.Input, u.CacheWrite)
	}
	return new(Round(cost))
}

// Version changes when a model's price does.
func (p Prices) Version(model string) string { return fmt.Sprint(p[model]) }

// Round drops the noise of floating point from a sum of dollars, so that 0.7 + 0.1 reaches a budget of 0.8.
func Round(dollars float64) float64 {
	const stepsPerDollar = 1e10
	return math.Round(dollars*stepsPerDollar) / stepsPerDollar
}

// Total returns a tally as clients get it.
func Total(t ledger.Tally) ipc.Usage {
	total := ipc.Usage{Requests: t.Requests, Input: t.Input, Output: t.Output, CacheRead: t.CacheRead, CacheWrite: t.CacheWrite, Unpriced: t.Unpriced}
	if t.Unpriced == 0 || t.Unpriced < t.Requests {
		total.Cost = new(Round(t.Cost))
	}
	return total
}
