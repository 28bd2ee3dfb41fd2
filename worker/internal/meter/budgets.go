package meter

import (
	"errors"
	"slices"
	"time"

	"simplecode/internal/money"
	"simplecode/internal/phrase"
	"simplecode/memory/ledger"
	"simplecode/worker/usage"
)

// The names by which the user knows the limits.
const (
	maxCostFlag = "--max-cost"
	turnSetting = "budget.turn"
	daySetting  = "budget.day"
)

// spending is what a meter has read from the ledger.
type spending struct {
	follower *ledger.Follower
	byTurn   map[string]float64 // dollars, for each of the meter's budgets
	byDay    map[string]float64 // dollars of all folders; complete only if there is a limit for the day
	others   ledger.Tally       // see Meter.Others
}

// LimitName returns the name of a limit that holds for the turn, or "" if none does.
func (m *Meter) LimitName() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.limitName()
}

func (m *Meter) limitName() string {
	for _, budget := range m.budgets {
		if budget.Dollars > 0 {
			return budget.Source
		}
	}
	if m.dayLimit > 0 {
		return daySetting
	}
	return ""
}

// Admit fails once a budget has been reached, and when it cannot tell.
func (m *Meter) Admit() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.limitName() == "" {
		return nil
	}
	if err := errors.Join(m.flush(), m.catchUp()); err != nil {
		return phrase.Errorf("ledgerNeeded", "%s cannot be kept without the ledger in %s (%w); mend that, and say \"continue\"", m.limitName(), m.ledger.Dir(), err)
	}
	if spent := usage.Round(m.spent.byDay[m.dayOf(time.Now())]); m.dayLimit > 0 && spent >= m.dayLimit {
		return phrase.New("dayBudget", "today's requests in all folders have cost %s, which reaches the budget of %s (%s). "+
			"Nothing is lost: say \"continue\" tomorrow, or after raising %[3]s in %s", money.Dollars(spent), money.Dollars(m.dayLimit), daySetting, m.settingsFile)
	}
	for i, budget := range m.budgets {
		spent := usage.Round(m.spent.byTurn[budget.Turn])
		if budget.Dollars == 0 || spent < budget.Dollars {
			continue
		}
		reached := phrase.New("budgetReached", "has cost %s, which reaches its budget of %s (%s)", money.Dollars(spent), money.Dollars(budget.Dollars), budget.Source)
		switch {
		case i < len(m.budgets)-1 && len(m.parents) == 0:
			return phrase.New("earlierTurnBudget", "the turn that started this work %s. Nothing is lost: say \"continue\" to go on with a new budget", reached)
		case i < len(m.budgets)-1:
			return phrase.New("parentBudget", "the turn that started this sub-agent %s. Nothing is lost, but only the user can allow more", reached)
		case budget.Source == turnSetting:
			return phrase.New("turnBudget", "the turn %s. Nothing is lost: say \"continue\" to go on with a new budget, or raise %s in %s", reached, turnSetting, m.settingsFile)
		}
		return phrase.New("maxCost", "the turn %s. Nothing is lost: say \"continue\" to go on, as in sc %s %v continue", reached, maxCostFlag, budget.Dollars)
	}
	return nil
}

func (m *Meter) dayOf(at time.Time) string { return at.In(m.zone).Format(time.DateOnly) }

// catchUp reads what the ledger has gained since the last call.
func (m *Meter) catchUp() error {
	if m.spent == nil {
		m.spent = &spending{follower: m.follow(), byTurn: map[string]float64{}, byDay: map[string]float64{}}
	}
	own := m.budgets[len(m.budgets)-1].Turn
	return m.spent.follower.Next(func(r ledger.Request) {
		cost := r.CostAt(m.prices)
		if at := slices.Index(r.Turns, own); at >= 0 && (at < len(r.Turns)-1 || r.Kind != ledger.Reply) {
			m.spent.others.Count(r.Usage, cost)
		}
		if cost == nil {
			return
		}
		m.spent.byDay[m.dayOf(r.Time)] += *cost
		for _, budget := range m.budgets {
			if slices.Contains(r.Turns, budget.Turn) {
				m.spent.byTurn[budget.Turn] += *cost
			}
		}
	})
}

// follow reads no more than the limits need. Every request that counts against a turn's budget names the outermost turn.
func (m *Meter) follow() *ledger.Follower {
	outermost := m.budgets[0]
	if m.dayLimit == 0 {
		return m.ledger.Follow(outermost.Started, outermost.Turn)
	}
	year, month, day := time.Now().In(m.zone).Date()
	midnight := time.Date(year, month, day, 0, 0, 0, 0, m.zone)
	return m.ledger.Follow(slices.MinFunc([]time.Time{midnight, outermost.Started}, time.Time.Compare), "")
}
