package postgres

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"berth.dev/berth/service/internal/credentials/pki"
)

// Config says how to reach a database.
type Config struct{ conn *pgx.ConnConfig }

// ParseConfig reads a connection URL as psql does. With ca, in PEM, the server must have a certificate from that CA for its name.
// No error quotes the URL, which holds a password.
func ParseConfig(address, ca []byte) (Config, error) {
	text := strings.TrimSpace(strings.TrimPrefix(string(address), "\ufeff"))
	if !strings.HasPrefix(text, "postgres://") && !strings.HasPrefix(text, "postgresql://") {
		return Config{}, errors.New("url must have the form postgres://USER:PASSWORD@HOST:5432/DATABASE")
	}
	conn, err := pgx.ParseConfig(text)
	// A password that holds one of these would be read in part as the host or the database, which messages name.
	_, rest, _ := strings.Cut(text, "://")
	ambiguous := strings.ContainsAny(rest[:max(strings.LastIndex(rest, "@"), 0)], "@/?")
	if err != nil || ambiguous || strings.ContainsAny(text, "# \t\r\n") {
		return Config{}, errors.New("url cannot be read; check its port and parameters, and percent-encode each of @ : / ? # % and space in its password")
	} else if conn.Database == "" || strings.HasPrefix(conn.Host, "/") {
		return Config{}, errors.New("url must name a host and a database, as in postgres://USER:PASSWORD@HOST:5432/DATABASE")
	}
	conn.ConnectTimeout = cmp.Or(conn.ConnectTimeout, connectTimeout)
	conn.RuntimeParams["application_name"] = cmp.Or(conn.RuntimeParams["application_name"], "berth")
	// A process that freezes in a write must not keep the others from theirs.
	conn.RuntimeParams["idle_in_transaction_session_timeout"] = "5s"
	// PostgreSQL would compile a query that it takes for costly each time that it runs.
	conn.RuntimeParams["jit"] = "off"
	if len(ca) > 0 {
		err = verify(conn, ca)
	}
	return Config{conn}, err
}

func verify(conn *pgx.ConnConfig, ca []byte) error {
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(pki.Tidy(ca)) {
		return errors.New("ca.crt holds no PEM certificate")
	}
	tries := append([]*pgconn.FallbackConfig{{Host: conn.Host, Port: conn.Port, TLSConfig: conn.TLSConfig}}, conn.Fallbacks...)
	if tries = slices.DeleteFunc(tries, func(try *pgconn.FallbackConfig) bool { return try.TLSConfig == nil }); len(tries) == 0 {
		return errors.New("url has sslmode=disable, so ca.crt could verify nothing; remove one of the two")
	}
	for _, try := range tries {
		try.TLSConfig = &tls.Config{RootCAs: roots, ServerName: try.Host, MinVersion: tls.VersionTLS12, NextProtos: try.TLSConfig.NextProtos}
	}
	conn.Host, conn.Port, conn.TLSConfig, conn.Fallbacks = tries[0].Host, tries[0].Port, tries[0].TLSConfig, tries[1:]
	return nil
}

// Address names the database without its user or password.
func (c Config) Address() string {
	return "postgres://" + net.JoinHostPort(c.conn.Host, strconv.Itoa(int(c.conn.Port))) + "/" + c.conn.Database
}
