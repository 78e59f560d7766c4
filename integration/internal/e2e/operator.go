package e2e

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// OperatorPage fetches a path from the operator's HTTP port.
func OperatorPage(t testing.TB, path string) string {
	t.Helper()
	var page string
	Eventually(t, path+" of the operator", func() (err error) {
		pods := OperatorPods(t)
		if len(pods) != 1 || pods[0].Status.PodIP == "" {
			return errors.New("there is not just one running pod")
		}
		page, err = FetchAsScraper(t.Context(), "http://"+net.JoinHostPort(pods[0].Status.PodIP, "8080")+path)
		return err
	})
	return page
}

// FetchAsScraper is like [Fetch], with the token that the chart makes for Prometheus. The chart of 0.2.0 makes none.
func FetchAsScraper(ctx context.Context, url string) (string, error) {
	secret := &corev1.Secret{}
	if err := Management.Get(ctx, client.ObjectKey{Namespace: System, Name: "berth-metrics"}, secret); client.IgnoreNotFound(err) != nil {
		return "", err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	request.Header.Set("Authorization", "Bearer "+string(secret.Data["token"]))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	page, err := io.ReadAll(response.Body)
	return string(page), errors.Join(err, response.Body.Close(), Same(http.StatusOK, response.StatusCode))
}

// Reconcile makes the operator take the tenant through its whole chain, a number of times.
func (c *Tenant) Reconcile(t testing.TB, times int) {
	t.Helper()
	for range times {
		before := wholePasses(t)
		Patch(t, c.DeepCopy(), `{"metadata": {"annotations": {"example.com/poke": %q}}}`, rand.String(8))
		Eventually(t, "a pass", func() error { return Same(true, wholePasses(t) > before) })
	}
}

func wholePasses(t testing.TB) int {
	t.Helper()
	count, err := WholePasses(OperatorPage(t, "/metrics"))
	Must(t, err)
	return count
}

// WholePasses reads from a page of metrics how many passes over tenants have reached the end of the chain.
func WholePasses(page string) (int, error) {
	const series = `berth_resource_duration_seconds_count{controller="tenantcluster",method="EnsureCreated",resource="cleanup"} `
	_, rest, _ := strings.Cut(page, series)
	value, _, _ := strings.Cut(rest, "\n")
	return strconv.Atoi(value)
}

// UpgradeChart installs or upgrades Berth. It also works while a test cleans up.
func UpgradeChart(args ...string) error {
	args = append([]string{"upgrade", "--install", "berth", "../../helm/berth", "--namespace", System, "--wait"}, args...)
	if out, err := Sandbox.Command(context.Background(), "helm", args...).CombinedOutput(); err != nil {
		return fmt.Errorf("helm upgrade: %w: %s", err, out)
	}
	return nil
}
