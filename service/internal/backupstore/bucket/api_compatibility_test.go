//go:build apiserver

package bucket

import (
	"bytes"
	"crypto/md5"
	"encoding/base64"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
)

// TestAPIStrictServers simulates, in front of the real server, what Google's endpoint and a bucket with Object Lock ask for.
func TestAPIStrictServers(t *testing.T) {
	address, _ := startS3(t)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address})
	strict := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		sum := md5.Sum(body)
		switch {
		case err != nil:
			t.Error(err)
		case strings.Contains(r.Header.Get("Authorization"), "accept-encoding"):
			t.Errorf("%s %s signs Accept-Encoding", r.Method, r.URL)
		case r.URL.Query().Has("x-id"):
			t.Errorf("%s %s names its operation", r.Method, r.URL)
		case r.Method == http.MethodPut && r.Header.Get("Content-MD5") != base64.StdEncoding.EncodeToString(sum[:]):
			t.Errorf("%s %s lacks its checksum", r.Method, r.URL)
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		proxy.ServeHTTP(w, r)
	}))
	defer strict.Close()
	b := open(t, strict.URL, "backups", goodCredentials())
	for _, size := range []int{1, partBytes + 1} {
		must(t, put(t, b, "a file", noise(size)))
		fetched, err := get(t, b, "a file")
		must(t, errors.Join(err, b.Delete(t.Context(), "a file")))
		equal(t, "fetched whole", true, bytes.Equal(noise(size), fetched))
	}
}
