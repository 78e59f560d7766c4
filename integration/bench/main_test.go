//go:build e2e

// Package bench_test measures Berth against its targets. The machine is noisy, so each run takes its own floor and stock baseline.
package bench_test

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"regexp"
	"strings"
	"testing"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/integration/internal/nodeimage"
	"berth.dev/berth/integration/internal/program"
	"berth.dev/berth/integration/internal/sandbox"
)

const (
	older  = "v1.33.4"
	newest = "v1.34.3"
	rounds = 5
)

func TestMain(m *testing.M) {
	flag.Parse()
	e2e.Suite{Values: e2e.GatewayValues, Versions: versions(), Prepare: prepare}.Main(m)
}

func selected(part string) bool {
	_, parts, _ := strings.Cut(flag.Lookup("test.bench").Value.String(), "/")
	found, _ := regexp.MatchString(parts, part) // The test binary refuses a bad one.
	return found
}

// versions leaves the older one out where no part upgrades, since a node's image would hold its kube-proxy too.
func versions() []string {
	if (selected("workers") || selected("claims")) && !selected("real") {
		return nil
	}
	return []string{older}
}

// prepare builds what takes minutes only for the part that needs it.
func prepare(ctx context.Context, box *sandbox.Sandbox) (err error) {
	if selected("simulated") {
		_, _, err = program.Kwok(ctx)
	}
	if selected("workers") {
		err = errors.Join(err, box.LoadNodeImage(ctx, nodeimage.MicroVM, newest))
	}
	if selected("workers") || selected("claims") {
		err = errors.Join(err, box.LoadNodeImage(ctx, nodeimage.Pod, newest))
	}
	return err
}

// BenchmarkTargets prints the table, writes it to the file that BERTH_BENCH_JSON names, and fails when a target is missed.
// Each part runs once, with -benchtime 1x, and needs a sandbox of its own.
func BenchmarkTargets(b *testing.B) {
	r := &report{}
	b.Run("real", func(b *testing.B) {
		seed := e2e.Create(b, e2e.Namespace(b, "bench"), "seed").AwaitReady(b)
		floor := measureLife(b, r, seed)
		measureUpgrade(b, r, seed.Namespace)
		seed.Delete(b)
		measureTen(b, r, seed.Namespace, floor)
		e2e.Kubectl(b, "delete", "tenantclusters", "--all", "-n", seed.Namespace)
	})
	b.Run("idle", func(b *testing.B) {
		seed := e2e.Create(b, e2e.Namespace(b, "idle"), "seed").AwaitReady(b)
		measureIdleTenant(b, r, seed)
		seed.Delete(b)
	})
	b.Run("sleep", func(b *testing.B) {
		e2e.AwaitNoTenants(b)
		namespace := e2e.Namespace(b, "sleep")
		measureGateway(b, r, namespace)
		measureSleepers(b, r, namespace)
		e2e.Kubectl(b, "delete", "tenantclusters", "--all", "-n", namespace)
	})
	b.Run("workers", func(b *testing.B) { measureWorkers(b, r) })
	b.Run("claims", func(b *testing.B) { measureClaims(b, r) })
	b.Run("roles", func(b *testing.B) { measureRoles(b, r) })
	b.Run("simulated", func(b *testing.B) { measureScale(b, r) })
	b.Run("fleet", func(b *testing.B) { measureFleet(b, r) })
	r.print(os.Stdout)
	if path := os.Getenv("BERTH_BENCH_JSON"); path != "" {
		text, err := json.MarshalIndent(r, "", "  ")
		e2e.Must(b, errors.Join(err, os.WriteFile(path, text, 0o644)))
	}
	for _, row := range r.Rows {
		if !row.Met {
			b.Errorf("missed: %s", row.Measure)
		}
	}
}
