// Package suggest words the error for a name that does not exist, the same way for config keys, components, tags and reports.
// It is shared by the writing and the reading half of the program, and is not meant for other programs.
package suggest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

const maxListed = 8

// UnknownError is a name that is not among the valid ones. Commands exit with the code for wrong usage on it.
type UnknownError struct {
	message string
}

func (e *UnknownError) Error() string { return e.message }

// Unknown returns an *UnknownError that names the nearest valid name, or lists a few when none is near.
func Unknown(what, name string, valid []string) error {
	message := fmt.Sprintf("unknown %s %q", what, name)
	if len(valid) == 0 {
		return &UnknownError{message + "; there is none"}
	}
	distance := func(other string) int {
		return levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(other))
	}
	nearest := slices.MinFunc(valid, func(a, b string) int { return distance(a) - distance(b) })
	if distance(nearest) > max(2, len(name)/3) && len(valid) <= maxListed {
		return &UnknownError{message + "; choose from: " + strings.Join(valid, ", ")}
	}
	return &UnknownError{fmt.Sprintf("%s; did you mean %q?", message, nearest)}
}
