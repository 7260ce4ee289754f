package site

import "testing"

func TestFoldingKeepsEveryLineUnderItsHeading(t *testing.T) {
	var rows []changeRow
	for _, role := range []string{"a", "b", "c", "d", "e"} {
		rows = append(rows, changeRow{Heading: true, Code: role}, changeRow{Code: role}, changeRow{Code: role}, changeRow{Code: role})
	}
	for shown := 2; shown <= len(rows); shown++ {
		f, lines := foldChanges(rows, shown), 0
		for _, part := range [][]changeRow{f.Shown, f.Rest} {
			heading := ""
			for i, row := range part {
				if row.Heading {
					heading = row.Code
				} else {
					lines++
				}
				if row.Code != heading || row.Heading && i == len(part)-1 {
					t.Errorf("showing %d: row %d is out of place in %v", shown, i, part)
				}
			}
		}
		if lines != 15 {
			t.Errorf("showing %d: %d lines, want 15", shown, lines)
		}
	}
}
