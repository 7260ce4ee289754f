package main

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
)

// floor measures the least that any tool must do: read each blob that may hold RBAC once. It returns the cost for each
// repository, and the row for all.
func (b *bench) floor(ctx context.Context) (each []cost, all row, err error) {
	var blobs int
	var size int64
	for _, r := range b.repos {
		hashes, bytes, err := r.listBlobs(ctx)
		if err != nil {
			return nil, row{}, err
		}
		c := measureBest(func() *exec.Cmd {
			cmd := r.git(ctx, "cat-file", "--batch")
			cmd.Stdin = strings.NewReader(hashes)
			return cmd
		})
		r.bytes = bytes
		each, all.cost = append(each, c), all.plus(c)
		blobs += strings.Count(hashes, "\n")
		size += bytes
	}
	note := fmt.Sprintf("%d distinct blobs, %d MiB", blobs, size/mebibyte)
	return each, row{"The floor: `git cat-file --batch`", all.cost, all.cpu, note}, all.err
}
