// Package plural spells numbers of things. It is shared by the writing and the reading half of the program.
package plural

import "fmt"

// Count spells a number of things, as in "1 role" and "2 roles".
func Count[N ~int | ~int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", int64(n), noun)
}
