// Package site writes the ledger as static HTML: a front page, a page for each component and release, and a search.
package site

import (
	"context"
	"database/sql"
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/rbacledger/rbacledger/reports/internal/ledger"
	"github.com/rbacledger/rbacledger/reports/internal/site/outdir"
)

// builder writes one site.
type builder struct {
	statements *ledger.Statements
	*renderer
}

// Build replaces the site in dir with one of the named components, or of all when none is named.
func Build(ctx context.Context, db *sql.DB, dir string, only []string) error {
	b := builder{statements: ledger.NewStatements(db)}
	defer b.statements.Close()
	components, err := loadComponents(ctx, db, only)
	if err != nil {
		return err
	}
	return outdir.Replace(ctx, dir, func(stage *outdir.Stage) error {
		b.renderer, err = newRenderer(stage)
		if err != nil {
			return err
		}
		for _, c := range components {
			if err := b.writeComponent(ctx, c); err != nil {
				return err
			}
		}
		return b.writeTopPages(ctx, components)
	})
}

// writeComponent writes the releases first: each leaves a summary from which the other pages are made.
func (b builder) writeComponent(ctx context.Context, c *component) error {
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for _, r := range c.Releases {
		workers.Go(func() error {
			p, err := loadReleasePage(ctx, b.statements, c, r)
			if err != nil {
				return fmt.Errorf("reading %s %s: %w", c.Name, r.Tag, err)
			}
			r.summary = p.summarize()
			if r.Latest {
				c.Current = p
			}
			f := frame{Title: c.Name + " " + r.Tag, Component: c.Name, Tag: r.Tag, Page: p}
			return b.write(releaseFile(c.Name, r.Tag), "release", f)
		})
	}
	if err := workers.Wait(); err != nil {
		return err
	}
	f := frame{Title: c.Name, Component: c.Name, Page: newComponentPage(c)}
	return b.write(componentFile(c.Name), "component", f)
}

func (b builder) writeTopPages(ctx context.Context, components []*component) error {
	rules, err := loadRiskRules(ctx, b.statements)
	if err != nil {
		return err
	}
	if err := b.write("rules.html", "rules", frame{Title: "Risk rules", Page: rules}); err != nil {
		return err
	}
	search := frame{Title: "Search by resource", Page: newSearchPage(components)}
	if err := b.write("search.html", "search", search); err != nil {
		return err
	}
	return b.write("index.html", "front", frame{Title: "Kubernetes permissions", Page: newFrontPage(components)})
}
