// Package migrations holds the SQL that brings a database from one format version to the next.
package migrations

import "embed"

// Files holds one NNNN_name.sql for each format version, numbered from 1. A released file never changes.
//
//go:embed *.sql
var Files embed.FS
