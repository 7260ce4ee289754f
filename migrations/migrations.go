// Package migrations holds the SQL that brings a database from one format version to the next.
//
// A migration runs in a transaction, with foreign keys off and the views dropped. So it may rebuild a table the way
// SQLite's manual describes: create the new one, copy the rows, drop the old one, rename, and create the indexes again.
package migrations

import "embed"

// Files holds one NNNN_name.sql for each format version, numbered from 1. A released file never changes.
//
//go:embed *.sql
var Files embed.FS
