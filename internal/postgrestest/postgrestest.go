// Package postgrestest runs the machine's PostgreSQL for a test.
package postgrestest

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// Dir returns the folder of the server's programs, as Debian installs them, or "".
func Dir() string {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // The pattern is well-formed.
	if len(found) == 0 {
		return ""
	}
	return filepath.Dir(found[len(found)-1])
}

// Server is a PostgreSQL with one user, berth, who has a password.
type Server struct {
	t         testing.TB
	dir       string
	address   string
	settings  []string
	owner     *syscall.Credential
	databases atomic.Int64
	// Stop ends the server as a crash would, and keeps its files.
	Stop func()
}

const password = "p@ss word/1"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Start runs a server on a free port of host until the test ends. Each setting has the form NAME=VALUE.
func Start(t testing.TB, host string, settings ...string) *Server {
	t.Helper()
	if Dir() == "" {
		t.Fatal("PostgreSQL is not installed; make test-proxy installs it")
	}
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", net.JoinHostPort(host, "0"))
	must(t, err)
	must(t, listener.Close())
	s := &Server{t: t, address: listener.Addr().String(), settings: settings}
	s.dir, err = os.MkdirTemp("", "postgres") //nolint:usetesting // Another user must be able to enter it.
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(s.dir)) })
	// PostgreSQL refuses to run as root.
	if os.Getuid() == 0 {
		s.owner = &syscall.Credential{Uid: 65534, Gid: 65534}
		must(t, os.Chown(s.dir, 65534, 65534))
	}
	must(t, os.WriteFile(filepath.Join(s.dir, "password"), []byte(password), 0o644))
	out, err := s.command(t.Context(), "initdb", "--pgdata=data", "--username=berth", "--pwfile=password",
		"--no-sync", "--no-locale", "--encoding=UTF8").CombinedOutput()
	if err != nil {
		t.Fatalf("initdb: %v: %s", err, out)
	}
	must(t, os.WriteFile(filepath.Join(s.dir, "data", "pg_hba.conf"), []byte("host all all all scram-sha-256\n"), 0o600))
	s.Run()
	t.Cleanup(func() { s.Stop() })
	return s
}

func (s *Server) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, filepath.Join(Dir(), program), args...)
	command.Dir, command.SysProcAttr = s.dir, &syscall.SysProcAttr{Credential: s.owner}
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGQUIT) }
	return command
}

// Run starts a server that was stopped, and waits until it answers.
func (s *Server) Run() {
	host, port, _ := net.SplitHostPort(s.address)
	ctx, cancel := context.WithCancel(context.WithoutCancel(s.t.Context()))
	server := s.command(ctx, "postgres", "-D", "data", "-h", host, "-p", port, "-k", "")
	for _, setting := range s.settings {
		server.Args = append(server.Args, "-c", setting)
	}
	s.Stop = sync.OnceFunc(func() {
		cancel()
		_ = server.Wait() // It reports only that it was told to stop.
	})
	must(s.t, server.Start())
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(50 * time.Millisecond) {
		if _, err := Query(ctx, s.url("postgres"), "SELECT 1"); err == nil || time.Now().After(deadline) {
			must(s.t, err)
			return
		}
	}
}

func (s *Server) url(database string) string {
	return (&url.URL{Scheme: "postgres", User: url.UserPassword("berth", password), Host: s.address, Path: database}).String()
}

// Database makes an empty one, and returns its URL.
func (s *Server) Database(t testing.TB) string {
	t.Helper()
	name := fmt.Sprint("store", s.databases.Add(1))
	_, err := Query(t.Context(), s.url("postgres"), "CREATE DATABASE "+name)
	must(t, err)
	return s.url(name)
}

// Query runs a statement, and returns the number that it gives, if it gives one.
func Query(ctx context.Context, url, statement string) (number int64, err error) {
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return 0, err
	}
	if err = conn.QueryRow(ctx, statement).Scan(&number); errors.Is(err, pgx.ErrNoRows) {
		err = nil
	}
	return number, errors.Join(err, conn.Close(ctx))
}
