package sample

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/rbacledger/rbacledger/cmd/rbacledger/internal/gitpack"
)

// replay writes a history into a new repository. A history is a txtar archive with these sections:
//
//	-- write PATH... --          the files' whole text
//	-- append PATH... --         text for their end
//	-- edit PATH... --           lines after "-" give way to lines after "+"; other lines are context
//	-- commit DATE SUBJECT --    commits the sections before it; its text is the body
//	-- tag NAME... --            tags the last commit
func replay(history []byte, gitDir, project string) error {
	w, err := gitpack.Create(gitDir, project)
	if err != nil {
		return err
	}
	// A checkout on Windows may have changed the line ends, and with them the commits.
	for _, section := range txtar.Parse([]byte(strings.ReplaceAll(string(history), "\r\n", "\n"))).Files {
		if err := apply(w, section); err != nil {
			return fmt.Errorf("-- %s --: %w", section.Name, err)
		}
	}
	return w.Close()
}

func apply(w *gitpack.Writer, section txtar.File) error {
	verb, operands, _ := strings.Cut(section.Name, " ")
	if verb == "commit" {
		date, subject, _ := strings.Cut(operands, " ")
		day, err := time.Parse(time.DateOnly, date)
		w.Commit(strings.TrimSpace(subject+"\n\n"+string(section.Data)), day.Add(12*time.Hour))
		return err
	}
	for _, operand := range strings.Fields(operands) {
		old, exists := w.Get(operand)
		switch {
		case verb == "tag":
			w.Tag(operand)
		case verb == "write":
			w.Put(operand, section.Data)
		case verb == "append" && exists:
			w.Put(operand, slices.Concat(old, section.Data))
		case verb == "edit" && exists:
			before, after := sides(string(section.Data))
			if !strings.Contains(string(old), before) {
				return fmt.Errorf("%s does not have %q", operand, before)
			}
			w.Put(operand, []byte(strings.ReplaceAll(string(old), before, after)))
		default:
			return fmt.Errorf("cannot %s %s", verb, operand)
		}
	}
	return nil
}

func sides(edit string) (before, after string) {
	for line := range strings.Lines(edit) {
		if line[0] != '+' {
			before += line[1:]
		}
		if line[0] != '-' {
			after += line[1:]
		}
	}
	return before, after
}
