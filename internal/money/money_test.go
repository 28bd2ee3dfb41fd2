package money

import "testing"

func TestDollars(t *testing.T) {
	for amount, want := range map[float64]string{0: "$0.00", 0.000042: "$0.000042", 0.01: "$0.01", 0.0424: "$0.042", 0.0999: "$0.10", 0.5: "$0.50", 1234.567: "$1234.57"} {
		if got := Dollars(amount); got != want {
			t.Errorf("%v is %s, want %s", amount, got, want)
		}
	}
}
