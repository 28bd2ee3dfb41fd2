package display

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"simplecode/internal/money"
	"simplecode/ipc"
)

// RecentDays is how many days a report lists when no first day was asked for.
const RecentDays = 30

// Spent describes a turn's usage, such as "48.2k in (93% cached), 1.1k out · $0.042". It is empty if no tokens are known.
func Spent(end ipc.TurnEnd) string {
	u := ipc.Usage{Input: end.InputTokens, Output: end.OutputTokens} // all that a worker of release 0.1.0 sends
	share := ""
	if end.Usage != nil {
		u, share = *end.Usage, " ("+cachedShare(*end.Usage)+" cached)"
	}
	if u.Input+u.Output == 0 {
		return ""
	}
	text := fmt.Sprintf("%s in%s, %s out", Tokens(u.Input), share, Tokens(u.Output))
	switch {
	case u.Cost == nil:
		return text
	case u.Unpriced > 0:
		return text + " · at least " + money.Dollars(*u.Cost)
	}
	return text + " · " + money.Dollars(*u.Cost)
}

// cachedShare rounds down, so that 100% means all.
func cachedShare(u ipc.Usage) string { return fmt.Sprint(100*u.CacheRead/max(u.Input, 1), "%") }

// UsageReport returns the rows of a report's tables, with at most its last maxDays days.
func (t Theme) UsageReport(report ipc.UsageReport, maxDays, width int) []string {
	if report.Total.Requests == 0 {
		return []string{"No request to a model was made in this time."}
	}
	days := report.Days[max(0, len(report.Days)-maxDays):]
	dayTitle := "Day"
	if len(days) < len(report.Days) {
		dayTitle = fmt.Sprintf("Last %d of %d days", len(days), len(report.Days))
	}
	table := usageTable{theme: t}
	table.section(dayTitle, days, dayBars(days))
	table.section("Model", report.Models, nil)
	table.section("Folder", report.Folders, nil)
	table.rows = append(table.rows, usageLine{cells: usageCells("Total", report.Total), style: t.Bold})
	rows := table.render(width)
	if note := unpricedNote(report.Total); note != "" {
		rows = append(rows, WrapText(note, t.Dim, width, "", "")...)
	}
	return rows
}

func unpricedNote(total ipc.Usage) string {
	const remedy = `A model gets a price from "price" in settings.json.`
	switch {
	case total.Cost == nil:
		return "No cost is known for these requests. " + remedy
	case total.Unpriced > 0:
		return fmt.Sprintf("A sum with + is partial: it leaves out %s with no known price or no reported tokens. %s", Count(total.Unpriced, "request"), remedy)
	}
	return ""
}

// dayBars draws each day's cost, or its tokens if any day has no cost to draw.
func dayBars(days []ipc.UsageRow) []string {
	const columns, eighthsPerColumn = 12, 8
	partBlocks := []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}
	byTokens := slices.ContainsFunc(days, func(day ipc.UsageRow) bool { return day.Total.Cost == nil })
	sizes, largest := make([]float64, len(days)), 0.0
	for i, day := range days {
		if byTokens {
			sizes[i] = float64(day.Total.Input + day.Total.Output)
		} else {
			sizes[i] = *day.Total.Cost
		}
		largest = max(largest, sizes[i])
	}
	bars := make([]string, len(days))
	for i, size := range sizes {
		if size > 0 {
			eighths := int(math.Ceil(size / largest * columns * eighthsPerColumn))
			bars[i] = strings.Repeat("█", eighths/eighthsPerColumn) + partBlocks[eighths%eighthsPerColumn]
		}
	}
	return bars
}

// usageTable is several sections whose columns line up.
type usageTable struct {
	theme Theme
	rows  []usageLine
}

// usageLine without cells is a blank one.
type usageLine struct {
	cells []string
	style Style
	bar   string
}

func (t *usageTable) section(title string, rows []ipc.UsageRow, bars []string) {
	if len(rows) == 0 {
		return
	}
	t.rows = append(t.rows, usageLine{cells: []string{title, "Requests", "Input", "Cached", "Output", "Cost "}, style: t.theme.Dim})
	for i, row := range rows {
		line := usageLine{cells: usageCells(OneLine(row.Name), row.Total)}
		if bars != nil {
			line.bar = bars[i]
		}
		t.rows = append(t.rows, line)
	}
	t.rows = append(t.rows, usageLine{})
}

func usageCells(name string, u ipc.Usage) []string {
	cost := "- "
	switch {
	case u.Cost != nil && u.Unpriced > 0:
		cost = money.Dollars(*u.Cost) + "+"
	case u.Cost != nil:
		cost = money.Dollars(*u.Cost) + " "
	}
	return []string{name, strconv.Itoa(u.Requests), Tokens(u.Input), cachedShare(u), Tokens(u.Output), cost}
}

// render gives the figures the room that they need. A name that does not fit loses its start, which says least.
func (t *usageTable) render(width int) []string {
	const gap, narrowestName = 2, len("2026-01-01")
	widths, barWidth := make([]int, len(t.rows[0].cells)), 0
	for _, row := range t.rows {
		for i, cell := range row.cells {
			widths[i] = max(widths[i], Width(cell))
		}
		barWidth = max(barWidth, Width(row.bar))
	}
	room := width - 1 - barWidth
	for _, figure := range widths[1:] {
		room -= gap + figure
	}
	widths[0] = min(widths[0], max(room, narrowestName))

	lines := make([]string, len(t.rows))
	for at, row := range t.rows {
		if row.cells == nil {
			continue
		}
		name := row.cells[0]
		if excess := Width(name) - widths[0]; excess > 0 {
			name = Truncate(ansi.TruncateLeft(name, excess+1, "…"), widths[0])
		}
		line := name + strings.Repeat(" ", widths[0]-Width(name))
		for i, figure := range row.cells[1:] {
			line += fmt.Sprintf("%*s", gap+widths[i+1], figure)
		}
		if row.bar == "" {
			line = row.style.Paint(strings.TrimRight(line, " "))
		} else {
			line += " " + t.theme.Accent.Paint(row.bar)
		}
		lines[at] = Truncate(line, width)
	}
	return lines
}
