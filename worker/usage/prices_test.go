package usage

import (
	"testing"

	"simplecode/internal/catalog"
	"simplecode/memory/ledger"
)

func TestCostHasEachKindOfToken(t *testing.T) {
	prices := Prices{"p/m": {
		Rates: catalog.Rates{Input: 4, Output: 20, CacheRead: 0.4, CacheWrite: 5},
		Tiers: []catalog.Tier{{Above: 200_000, Rates: catalog.Rates{Input: 8, Output: 30}}},
	}}
	for want, u := range map[float64]ledger.Usage{
		0.04 + 0.02 + 0.032 + 0.05: {Input: 100_000, Output: 1000, CacheRead: 80_000, CacheWrite: 10_000},
		0.08:                       {Input: 10_000, CacheWrite: 10_000, HourCache: true},
		2.4 + 0.03:                 {Input: 300_000, Output: 1000},
	} {
		if got := *prices.Cost("p/m", u); got != want {
			t.Errorf("%+v costs %v, want %v", u, got, want)
		}
	}
	if cost := prices.Cost("p/other", ledger.Usage{Input: 1}); cost != nil {
		t.Errorf("a model without a price costs %v", *cost)
	}
}
