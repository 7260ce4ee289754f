package reports

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"maps"
	"strings"

	"github.com/rbacledger/rbacledger/queries"
	"github.com/rbacledger/rbacledger/reports/internal/layout"
	"github.com/rbacledger/rbacledger/reports/internal/ledger"
	"github.com/rbacledger/rbacledger/reports/internal/table"
	"github.com/rbacledger/rbacledger/schema/permission"
	"github.com/rbacledger/rbacledger/schema/suggest"
)

// ListReports writes the name, the summary and the flags of every canned report.
func ListReports(w io.Writer, format Format) error {
	all, err := queries.All()
	if err != nil {
		return err
	}
	list := table.Table{Columns: []string{"report", "summary", "flags"}}
	for _, report := range all {
		var flags []string
		for _, p := range report.Parameters {
			flags = append(flags, "--"+p.Flag())
		}
		list.Add(report.Name, report.Summary, strings.Join(flags, " "))
	}
	return list.Write(w, table.Format(format))
}

// WriteReport runs a canned report and returns how many rows it has. Its errors are those of ReportSQL.
// With the argument "since", pass the database that pipeline.Compare returns for the two releases. Any other database
// gives an estimate.
func WriteReport(ctx context.Context, db *sql.DB, w io.Writer, name string,
	args queries.Arguments, format Format) (rows int, err error) {
	report, err := queries.Find(name)
	if err != nil {
		return 0, err
	}
	query, err := ReportSQL(ctx, db, name, args)
	if err != nil {
		return 0, err
	}
	result, err := table.Query(ctx, db, query)
	if err != nil {
		return 0, fmt.Errorf("report %s: %w", name, err)
	}
	return len(result.Rows), layout.Write(w, result, report.Sections, table.Format(format))
}

// ReportSQL returns the query that WriteReport would run. Arguments that do not suit the report are an ErrUsage.
// An unknown report is a *suggest.UnknownError, and so is an unknown component, tag or role unless db is nil.
//
//nolint:revive // It only seems to repeat the package name.
func ReportSQL(ctx context.Context, db *sql.DB, name string, args queries.Arguments) (string, error) {
	report, err := queries.Find(name)
	if err != nil {
		return "", err
	}
	if spelled := args["resource"]; report.Takes("api_group") && !strings.HasPrefix(spelled, "/") {
		if r, hasGroup := permission.Parse(spelled); hasGroup {
			args = maps.Clone(args)
			args["api_group"], args["resource"] = cmp.Or(r.Group, args["api_group"]), r.Resource
		}
	}
	query, err := report.SQL(args)
	switch {
	case err != nil:
		return "", suggest.Usage(err)
	case args["history"] != "" && args["tag"] != "":
		return "", suggest.Usage(errors.New("--history and --tag exclude each other"))
	case db == nil:
		return query, nil
	}
	if err := checkRelease(ctx, db, report, args); err != nil {
		return "", err
	}
	return query, checkRole(ctx, db, report, args)
}

func checkRelease(ctx context.Context, db *sql.DB, report queries.Report, args queries.Arguments) (err error) {
	component, tag := args["component"], args["tag"]
	switch {
	case component == "" && tag != "":
		err = ledger.Require(ctx, db, "tag", tag, `SELECT DISTINCT tag FROM releases`)
	case component == "":
	case report.Takes("tag") || report.Takes("prereleases"):
		_, err = ledger.Resolve(ctx, db, component, tag)
		if err == nil && args["since"] != "" {
			_, err = ledger.Resolve(ctx, db, component, args["since"])
		}
	default:
		_, err = ledger.FindComponent(ctx, db, component)
	}
	return err
}

// checkRole accepts a role that the chosen releases ship, bind, name in a marker or dropped, by any of its names.
func checkRole(ctx context.Context, db *sql.DB, report queries.Report, args queries.Arguments) error {
	if args["role"] == "" {
		return nil
	}
	chosen := "true"
	if args["component"] != "" {
		chosen = "r.component = :component"
	}
	if args["tag"] != "" {
		chosen += " AND r.tag = :tag"
	} else if report.Takes("tag") && args["history"] == "" {
		chosen += " AND r.latest = 1"
	}
	views := []string{"roles", "bindings", "role_changes", "binding_changes"}
	from := func(column, view string) string {
		return "SELECT x." + column + " AS role FROM releases r CROSS JOIN " + view +
			" x USING (component, tag) WHERE " + chosen
	}
	names := []string{from("role", "markers"), from("role", "declarations") + " AND x.role_id IS NOT NULL"}
	for _, view := range views {
		names = append(names, from("role", view), from("installed_role", view))
	}
	values := []any{sql.Named("component", args["component"]),
		sql.Named("tag", args["tag"]), sql.Named("role", args["role"])}
	query := "SELECT role FROM (" + strings.Join(names, " UNION ALL ") + ") WHERE role = :role LIMIT 1"
	found, err := ledger.Strings(ctx, db, query, values...)
	if err != nil || len(found) > 0 {
		return err
	}
	return ledger.Require(ctx, db, "role", args["role"], strings.Join(names, " UNION "), values...)
}
