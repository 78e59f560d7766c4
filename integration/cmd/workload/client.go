package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	apiURL            = "https://kubernetes.default"
	serviceAccountDir = "/var/run/secrets/kubernetes.io/serviceaccount"
	clientTimeout     = 10 * time.Second
)

func get(ctx context.Context, out io.Writer, client *http.Client, url string, header http.Header) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	maps.Copy(request.Header, header)
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return fmt.Errorf("get %s: %w", url, err)
	}
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("get %s: %s: %s", url, response.Status, body)
	}
	_, err = out.Write(body)
	return err
}

// getAs is get with the token and CA of the service account mounted at dir.
func getAs(ctx context.Context, out io.Writer, dir, url string) error {
	token, tokenErr := os.ReadFile(filepath.Join(dir, "token"))
	ca, caErr := os.ReadFile(filepath.Join(dir, "ca.crt"))
	if err := errors.Join(tokenErr, caErr); err != nil {
		return fmt.Errorf("%w; run this in a pod that mounts its service account", err)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(ca) {
		return fmt.Errorf("%s/ca.crt holds no certificate; check the ConfigMap kube-root-ca.crt", dir)
	}
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
	return get(ctx, out, client, url, http.Header{"Authorization": {"Bearer " + strings.TrimSpace(string(token))}})
}

func lookup(ctx context.Context, out io.Writer, name string) error {
	addresses, err := net.DefaultResolver.LookupHost(ctx, name)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(out, strings.Join(addresses, "\n"))
	return err
}
