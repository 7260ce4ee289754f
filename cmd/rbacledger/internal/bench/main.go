// Bench measures rbacledger beside git, on repositories given as PATH or NAME=PATH or on a generated fleet, and prints
// a Markdown table. It never writes to the repositories.
//
//	go run ./cmd/rbacledger/internal/bench -binary bin/rbacledger [-also PATH[=TAGS]] [-scan CHART] [REPO...]
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/rbacledger/rbacledger/cmd/rbacledger/internal/fleet"
)

type options struct {
	binary, dir              string
	scale                    float64
	seed                     uint64
	rounds                   int
	skip, also, scans, given []string
}

// bench is one run.
type bench struct {
	options
	scratch string
	table   table
	repos   []*repo
	// all is the ledger of every repository.
	all ledger
}

// step measures a group of rows after the floor and the first sync. A failed command is shown as a row, and is not an
// error.
type step struct {
	name string
	run  func(*bench, context.Context) error
}

var steps = []step{
	{"alone", (*bench).syncEachAlone},
	{"also", (*bench).syncFurther},
	{"scan", (*bench).scan},
	{"overlay", (*bench).overlay},
	{"growth", (*bench).growth},
	{"nights", (*bench).nights},
	{"reports", (*bench).reports},
	{"views", (*bench).views},
}

func main() {
	o := parseFlags()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, o, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func parseFlags() (o options) {
	var names []string
	for _, s := range steps {
		names = append(names, s.name)
	}
	flag.StringVar(&o.binary, "binary", "bin/rbacledger", "the program to measure")
	flag.Float64Var(&o.scale, "scale", 1, "the generated fleet's size; 1 is 40 components with 2,500 releases")
	flag.Uint64Var(&o.seed, "seed", 1, "the generated fleet's seed")
	flag.IntVar(&o.rounds, "rounds", 1, "how often to measure the floor and the first sync in turn; the median counts")
	flag.StringVar(&o.dir, "dir", "", "a `folder` that keeps generated repositories for later runs")
	flag.Func("also", "`PATH[=TAGS]` of a further repository to sync alone, with a regular expression for its tags",
		func(argument string) error { o.also = append(o.also, argument); return nil })
	flag.Func("scan", "a `chart` to scan", func(input string) error { o.scans = append(o.scans, input); return nil })
	flag.Func("skip", "`steps` to leave out, with commas between: "+strings.Join(names, ", "), func(list string) error {
		for name := range strings.SplitSeq(list, ",") {
			if !slices.Contains(names, name) {
				return fmt.Errorf("there is no step %q", name)
			}
			o.skip = append(o.skip, name)
		}
		return nil
	})
	flag.Parse()
	o.given = flag.Args()
	return o
}

func run(ctx context.Context, o options, out io.Writer) (err error) {
	b := &bench{options: o, table: table{out: out}}
	b.binary, err = filepath.Abs(o.binary)
	if err != nil {
		return err
	}
	if _, err := os.Stat(b.binary); err != nil {
		return fmt.Errorf("-binary: %w", err)
	}
	b.scratch, err = os.MkdirTemp("", "rbacledger-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	if err := b.openRepos(ctx); err != nil {
		return err
	}
	b.table.begin(b.repos)
	if err := b.syncAll(ctx); err != nil {
		return err
	}
	for _, s := range steps {
		if !slices.Contains(b.skip, s.name) {
			if err := cmp.Or(s.run(b, ctx), ctx.Err()); err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
		}
	}
	b.table.end()
	return nil
}

func (b *bench) openRepos(ctx context.Context) (err error) {
	arguments := b.given
	if b.generated() {
		arguments, err = b.generate(ctx)
		if err != nil {
			return err
		}
	}
	for _, argument := range arguments {
		r, err := openRepo(ctx, argument, b.scratch)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(b.repos, func(other *repo) bool { return other.name == r.name }) {
			return fmt.Errorf("two repositories are called %s; give one as NAME=PATH", r.name)
		}
		b.repos = append(b.repos, r)
	}
	return nil
}

func (b *bench) generate(ctx context.Context) ([]string, error) {
	size := int(math.Round(b.scale * fleet.UsualSize))
	if size < 1 {
		return nil, errors.New("-scale gives a fleet of no components")
	}
	start := time.Now()
	repos, err := fleet.Write(ctx, cmp.Or(b.dir, b.scratch), b.seed, size)
	fmt.Fprintf(os.Stderr, "Prepared %d repositories in %.1f s\n", len(repos), time.Since(start).Seconds())
	debug.FreeOSMemory()
	return repos, err
}

func (b *bench) generated() bool { return len(b.given) == 0 }

// largest returns the repository with the most bytes to read.
func (b *bench) largest() *repo {
	return slices.MaxFunc(b.repos, func(x, y *repo) int { return cmp.Compare(x.bytes, y.bytes) })
}
