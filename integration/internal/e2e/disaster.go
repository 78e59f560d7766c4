package e2e

import (
	"os"
	"path/filepath"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// LoseManagement replaces the management cluster with an empty one, and installs Berth there with the same values.
func LoseManagement(t testing.TB) {
	t.Helper()
	values, err := Run(t, "helm", "get", "values", "berth", "--namespace", System, "--output", "yaml")
	file := filepath.Join(t.TempDir(), "values.yaml")
	Must(t, err)
	Must(t, os.WriteFile(file, []byte(values), 0o600))

	Must(t, Sandbox.ReplaceManagement(t.Context()))
	Must(t, connect())
	system := metav1.ObjectMeta{Name: System, Labels: map[string]string{podSecurityLabel: "restricted"}}
	Must(t, Management.Create(t.Context(), &corev1.Namespace{ObjectMeta: system}))
	Must(t, Sandbox.InstallBerth(t.Context(), "--values", file))
}
