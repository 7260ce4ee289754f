package layout

import (
	"fmt"
	"io"
	"slices"

	"github.com/rbacledger/rbacledger/reports/internal/table"
)

const (
	deltaSuffix = "_delta"
	chartWidth  = 48
)

var bars = []rune("▁▂▃▄▅▆▇█")

// writeCharts draws a sparkline of the resources and of the permissions. A table is a series if it has their deltas.
func writeCharts(w io.Writer, t *table.Table) {
	gap := "\n"
	for _, name := range []string{"resources", "permissions"} {
		column := slices.Index(t.Columns, name)
		if column < 0 || !slices.Contains(t.Columns, name+deltaSuffix) || len(t.Rows) < 2 {
			continue
		}
		values := make([]int64, len(t.Rows))
		for i, row := range t.Rows {
			values[i], _ = row[column].(int64)
		}
		fmt.Fprintf(w, "%s%-11s  %s  %d to %d\n", gap, name, sparkline(values), values[0], values[len(values)-1])
		gap = ""
	}
}

// sparkline scales from zero, so that a small change looks small. Where releases share a bar, it shows their peak.
func sparkline(values []int64) string {
	peak := max(slices.Max(values), 1)
	line := make([]rune, min(len(values), chartWidth))
	for i := range line {
		share := values[i*len(values)/len(line) : (i+1)*len(values)/len(line)]
		line[i] = bars[slices.Max(share)*int64(len(bars)-1)/peak]
	}
	return string(line)
}
