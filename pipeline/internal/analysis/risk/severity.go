package risk

import (
	"fmt"
	"slices"
)

// Severity says how much a finding matters.
type Severity string

// The severities.
const (
	Info     Severity = "info"
	Low      Severity = "low"
	Medium   Severity = "medium"
	High     Severity = "high"
	Critical Severity = "critical"
)

var severities = []Severity{Info, Low, Medium, High, Critical}

// ParseSeverity reads a severity's name.
func ParseSeverity(text string) (Severity, error) {
	if !slices.Contains(severities, Severity(text)) {
		return "", fmt.Errorf("unknown severity %q: use critical, high, medium, low or info", text)
	}
	return Severity(text), nil
}

// Rank runs from 0 for Info to 4 for Critical. It is -1 for anything else.
func (s Severity) Rank() int { return slices.Index(severities, s) }

// Lower returns the next severity down, and Info for Info.
func (s Severity) Lower() Severity { return severities[max(0, s.Rank()-1)] }
