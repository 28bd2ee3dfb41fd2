// Package money writes amounts in one way for the worker and its clients.
package money

import (
	"fmt"
	"math"
)

// Dollars formats an amount: in cents, or below ten cents with two significant digits.
func Dollars(amount float64) string {
	const cents, mostDecimals = 2, 8
	decimals := cents
	if amount > 0 {
		decimals = min(max(cents, 1-int(math.Floor(math.Log10(amount)))), mostDecimals)
	}
	text := fmt.Sprintf("$%.*f", decimals, amount)
	for ; decimals > cents && text[len(text)-1] == '0'; decimals-- {
		text = text[:len(text)-1]
	}
	return text
}
