package helm

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/sandbox"
)

// largeChart is the size from which it pays to ask a child for the texts that it lacks.
const largeChart = 32 << 10

func send(ctx context.Context, in input) (out output, err error) {
	answer, err := callWithFewTexts(ctx, in)
	if err == nil {
		err = json.Unmarshal(answer.Output, &out)
	}
	return out, err
}

// callWithFewTexts calls the job. A child has most texts of a chart from the release before, so it first gets only
// their hashes.
func callWithFewTexts(ctx context.Context, in input) (reply, error) {
	files, size := in.Files, 0
	for _, f := range files {
		size += len(f.Text)
	}
	var lacking []int
	// The second call may go to another child. The third sends all.
	for try := 0; try < 2 && size > largeChart; try++ {
		in.Files = slices.Clone(files)
		for i, f := range files {
			if f.Text != "" && !slices.Contains(lacking, i) {
				in.Files[i].Text, in.Files[i].Omitted = "", true
			}
		}
		out, err := Job.Call(ctx, in)
		if lacking = out.Lacking; lacking == nil {
			return out, err
		}
	}
	in.Files = files
	return Job.Call(ctx, in)
}

// receivedText is where a child keeps the text that has a hash.
var receivedText = sandbox.Remember(func(string) *string { return new(string) })

// receive gives each file the copy of its text that earlier jobs had, so that what is remembered of it holds no second
// one. It returns the indexes of the files whose text the child lacks.
func receive(files []file) (lacking []int) {
	for i, f := range files {
		text := receivedText(f.Hash.String())
		if !f.Omitted && *text != f.Text {
			*text = f.Text
		} else if f.Omitted && *text == "" {
			lacking = append(lacking, i)
		}
		files[i].Text = *text
	}
	return lacking
}
