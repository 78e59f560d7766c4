package postgres

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/k3s-io/kine/pkg/drivers/generic"
	"github.com/k3s-io/kine/pkg/query"
)

const (
	// format is the version of the tables, which berth_store holds.
	format = 1
	// lockSQL is held from the reading of the newest revision until the next ones are committed.
	lockSQL = `SELECT pg_advisory_xact_lock(hashtextextended('berth:' || current_schema(), 0))`
	// pageBytes is the size of values after which a query returns no further row.
	pageBytes = 2 << 20
	// pageRows is the most changes that one query returns.
	pageRows = 500
)

// ErrUnsuitable is in the error for a database that answers, and cannot hold tenants.
var ErrUnsuitable = errors.New("the database cannot hold tenants")

// schemaSQL makes kine's table: a row for each change, whose id is its revision. Here lease is the time at which a key expires.
// The first row is where kine notes the revision up to which it has compacted.
const schemaSQL = `
	CREATE TABLE berth_store (format integer NOT NULL, id bigint NOT NULL);
	INSERT INTO berth_store VALUES (1, 1 + (random() * 1e15)::bigint);
	CREATE TABLE kine (
		id bigint PRIMARY KEY, name text COLLATE "C" NOT NULL, created integer NOT NULL, deleted integer NOT NULL,
		create_revision bigint NOT NULL, prev_revision bigint NOT NULL, lease bigint NOT NULL, value bytea, old_value bytea
	) WITH (autovacuum_vacuum_scale_factor = 0.05, toast.autovacuum_vacuum_scale_factor = 0.05);
	CREATE UNIQUE INDEX kine_by_name ON kine (name, id) INCLUDE (deleted);
	CREATE INDEX kine_by_expiry ON kine (lease) WHERE lease > 0;
	INSERT INTO kine VALUES (1, 'compact_rev_key', 1, 0, 0, 0, 0, '', NULL)`

// ensureSchema returns the ID that tells this store from any other.
func ensureSchema(ctx context.Context, conn *pgx.Conn) (id uint64, err error) {
	var found int
	var standby bool
	read := func() error {
		return conn.QueryRow(ctx, `SELECT format, id, current_setting('transaction_read_only')::boolean FROM berth_store`).Scan(&found, &id, &standby)
	}
	if err = read(); codeOf(err) == "42P01" {
		err = pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
			_, err := tx.Exec(ctx, lockSQL+";"+schemaSQL)
			return err
		})
		// Another process may have made the tables meanwhile.
		if read() == nil {
			err = nil
		}
	}
	switch code := codeOf(err); {
	case code == "42P07":
		return 0, fmt.Errorf("%w: another program has made a table kine in it; give Berth a database of its own", ErrUnsuitable)
	case code == "42501", code == "3F000":
		return 0, fmt.Errorf("%w: its user may not make or use the tables (%w); make that user the owner of the database", ErrUnsuitable, err)
	case code == "25006", standby:
		return 0, errors.New("the database is read-only; name the primary server in url")
	case err == nil && found != format:
		return 0, fmt.Errorf("%w: its tables have format %d, from a newer Berth; upgrade Berth", ErrUnsuitable, found)
	default:
		return id, err
	}
}

// codeOf returns PostgreSQL's SQLSTATE, or "".
func codeOf(err error) string {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.Code
	}
	return ""
}

// Refused reports whether PostgreSQL answered, and took neither the user nor the database.
func Refused(err error) bool { return strings.HasPrefix(codeOf(err), "28") || codeOf(err) == "3D000" }

var placeholders = query.Options{ParamCharacter: "$", Numbered: true, IntegerType: "INTEGER"}

// adapt gives kine the queries that it leaves to a driver, and bounds the bytes of those that return many rows.
func adapt(dialect *generic.Generic) {
	named := func(name, text string) *query.Named { return query.New(text, placeholders, name) }
	// A query has one row even if nothing matches, for the present and the compacted revision.
	page := func(columns, rows, size, order string) string {
		return fmt.Sprintf(`SELECT (%s), (%s), %s FROM (SELECT) AS always LEFT JOIN
			(SELECT *, sum(%s) OVER (ORDER BY %s ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS earlier FROM (%s) AS matching) AS page
			ON coalesce(earlier, 0) < %d ORDER BY %[5]s`, generic.CurrentRevSQL, generic.CompactRevSQL, columns, size, order, rows, pageBytes)
	}
	const valueSize = `coalesce(octet_length(value), 0)`
	list := func(columns, size string) string {
		return page(columns, `SELECT kine.* FROM (
				SELECT * FROM (SELECT DISTINCT ON (name) name, max(id) OVER (PARTITION BY name) AS id FROM kine
					WHERE name >= $1 AND name < $2 AND id <= $3 ORDER BY name) AS newest
				WHERE $4 OR (SELECT deleted FROM kine AS last WHERE last.name = newest.name AND last.id = newest.id) = 0 `+query.LimitToken+`
			) AS live, LATERAL (SELECT * FROM kine WHERE id = live.id OFFSET 0) AS kine`, size, "name")
	}
	after := func(condition string) string {
		rows := fmt.Sprintf(`SELECT * FROM kine WHERE %s ORDER BY id LIMIT %d`, condition, pageRows)
		return page(generic.WithOldVal, rows, valueSize+` + coalesce(octet_length(old_value), 0)`, "id")
	}
	dialect.GetRevisionAfterSQL, dialect.GetRevisionAfterValSQL = named("Keys", list(generic.Columns, "0")), named("List", list(generic.WithVal, valueSize))
	dialect.AfterAllOldValSQL = named("After", after(`id > $1`))
	dialect.AfterOldValSQL = named("AfterRange", after(`name >= $1 AND name < $2 AND id > $3`))
	dialect.GetSizeSQL = named("Size", `SELECT pg_total_relation_size('kine')`)
	// Of the changes in a span of revisions, each makes needless the row that it replaced, and a deletion its own too.
	dialect.CompactSQL = named("Compact", `DELETE FROM kine WHERE id = ANY (ARRAY(
		SELECT prev_revision FROM kine WHERE id > $1 AND id <= $2 AND name <> 'compact_rev_key'
		UNION ALL SELECT id FROM kine WHERE id >= $3 AND id <= $4 AND deleted = 1))`)
	dialect.ErrCode = codeOf
}
