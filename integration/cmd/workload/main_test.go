package main

import (
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestWrongArgumentsShowTheUsage(t *testing.T) {
	for _, line := range []string{"", "serve now", "get", "api a b", "put a"} {
		if err := dispatch(t.Context(), strings.Fields(line)); !errors.Is(err, errUsage) {
			t.Errorf("workload %s: %v, want the usage", line, err)
		}
	}
}

func TestWebhook(t *testing.T) {
	const (
		answer  = `200 {"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","response":`
		allowed = answer + `{"allowed":true,"uid":"u"}}`
		refused = answer + `{"allowed":false,"status":{"code":403,"message":"refused by pod"},"uid":"u"}}`
		invalid = "400 the body is not an AdmissionReview with a request"
	)
	for name, test := range map[string]struct{ body, want string }{
		"labelled":      {`{"request":{"uid":"u","object":{"metadata":{"labels":{"refuse":"true"}}}}}`, refused},
		"another value": {`{"request":{"uid":"u","object":{"metadata":{"labels":{"refuse":"false"}}}}}`, allowed},
		"a deletion":    {`{"request":{"uid":"u","object":null}}`, allowed},
		"no request":    {`{}`, invalid},
		"not JSON":      {`<`, invalid},
	} {
		recorder := httptest.NewRecorder()
		webhook("pod")(recorder, httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/", strings.NewReader(test.body)))
		if got := fmt.Sprint(recorder.Code, " ", strings.TrimSpace(recorder.Body.String())); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestClients(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer secret" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, r.URL.Path)
	}))
	defer server.Close()
	dir := t.TempDir()
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	for name, content := range map[string][]byte{"ca.crt": ca, "token": []byte("secret\n")} {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}

	var out strings.Builder
	if err := get(t.Context(), &out, server.Client(), server.URL, nil); err == nil || !strings.Contains(err.Error(), "401") {
		t.Errorf("without a token: %v, want a 401", err)
	}
	if err := getAs(t.Context(), &out, dir, server.URL+"/version"); err != nil || out.String() != "/version" {
		t.Errorf("with a token: printed %q, %v", out.String(), err)
	}
}
