package e2e

import (
	"errors"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"testing"
)

// OperatorPage fetches a path from the operator's HTTP port.
func OperatorPage(t testing.TB, path string) string {
	t.Helper()
	var page []byte
	Eventually(t, path+" of the operator", func() error {
		pods := OperatorPods(t)
		if len(pods) != 1 || pods[0].Status.PodIP == "" {
			return errors.New("there is not just one running pod")
		}
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+net.JoinHostPort(pods[0].Status.PodIP, "8080")+path, nil)
		Must(t, err)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return err
		}
		page, err = io.ReadAll(response.Body)
		return errors.Join(err, response.Body.Close(), Same(http.StatusOK, response.StatusCode))
	})
	return string(page)
}

// WholePasses counts the passes over tenants that reached the end of the chain.
func WholePasses(t testing.TB) int {
	t.Helper()
	const series = `berth_resource_duration_seconds_count{controller="tenantcluster",method="EnsureCreated",resource="cleanup"} `
	_, rest, _ := strings.Cut(OperatorPage(t, "/metrics"), series)
	value, _, _ := strings.Cut(rest, "\n")
	count, err := strconv.Atoi(value)
	Must(t, err)
	return count
}
