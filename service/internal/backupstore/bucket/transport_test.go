package bucket

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"berth.dev/berth/service/internal/backupstore/bucket/address"
)

// misbehaving returns a bucket on a simulated server.
func misbehaving(t *testing.T, stall time.Duration, handler http.HandlerFunc) Bucket {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	given := credentials{Credentials: aws.Credentials{AccessKeyID: accessKey, SecretAccessKey: secretKey, Source: "s3"}}
	return connect(address.Address{Endpoint: server.URL, Region: "eu-1", Bucket: "backups"}, given, encryptionKey, stall, nil)
}

func answer(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func TestAnswersAreClassedAndNeverRepeated(t *testing.T) {
	refusal := func(code string) string { return "<Error><Code>" + code + "</Code><Message>private</Message></Error>" }
	for name, c := range map[string]struct {
		handler    http.HandlerFunc
		want, says string
	}{
		"a web server":     {answer(404, "<html>private</html>"), "invalid BucketNotFound", "HTTP 404"},
		"another region":   {answer(400, refusal("AuthorizationHeaderMalformed")), "invalid BucketNotFound", "region"},
		"an expired token": {answer(400, refusal("ExpiredToken")), "invalid AccessDenied", "HTTP 400 ExpiredToken"},
		"an odd code":      {answer(403, refusal("private: 1")), "invalid AccessDenied", "(HTTP 403)"},
		"a long code":      {answer(403, refusal(strings.Repeat("private", 9))), "invalid AccessDenied", "(HTTP 403)"},
		"a busy server":    {answer(503, refusal("SlowDown")), "transient BucketUnreachable", "HTTP 503 SlowDown"},
		"an endless error": {func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusForbidden)
			for err := error(nil); err == nil; {
				_, err = io.WriteString(w, strings.Repeat("private ", 1000))
			}
		}, "invalid AccessDenied", "HTTP 403"},
		"no HTTP": {func(w http.ResponseWriter, _ *http.Request) {
			if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
				fmt.Fprint(conn, "private banner\r\n\r\n")
				_ = conn.Close()
			}
		}, "transient BucketUnreachable", "the connection broke"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := misbehaving(t, stallTimeout, c.handler)
			_, err := get(t, b, "file")
			for _, err := range []error{err, put(t, b, "file", []byte("x"))} {
				fails(t, err, c.want, c.says, "bucket backups")
				equal(t, fmt.Sprint(err, " repeats the answer"), false, strings.Contains(fmt.Sprint(err), "private"))
			}
		})
	}
}

func TestNoRedirectIsFollowed(t *testing.T) {
	var followed atomic.Bool
	b := misbehaving(t, stallTimeout, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/elsewhere" {
			followed.Store(true)
		}
		http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
	})
	_, err := get(t, b, "file")
	for _, err := range []error{err, put(t, b, "file", []byte("x")), b.Delete(t.Context(), "file")} {
		fails(t, err, "invalid BucketNotFound", "follows no redirect")
	}
	equal(t, "followed", false, followed.Load())
}

func TestBrokenConnectionsAreTransient(t *testing.T) {
	half := func(w http.ResponseWriter) {
		w.Header().Set("Content-Length", "8")
		fmt.Fprint(w, "half")
		_ = http.NewResponseController(w).Flush()
	}
	for name, c := range map[string]struct {
		stall   time.Duration
		handler http.HandlerFunc
		says    string
	}{
		"no answer":     {50 * time.Millisecond, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, "does not answer"},
		"a stalled one": {200 * time.Millisecond, func(w http.ResponseWriter, r *http.Request) { half(w); <-r.Context().Done() }, "does not answer"},
		"half of one":   {stallTimeout, func(w http.ResponseWriter, _ *http.Request) { half(w) }, "the connection broke"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, err := get(t, misbehaving(t, c.stall, c.handler), "file")
			fails(t, err, "transient BucketUnreachable", c.says)
		})
	}
}

func TestLoopbackIsNotDialled(t *testing.T) {
	var reached atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Store(true) }))
	defer server.Close()
	for _, endpoint := range []string{server.URL, strings.Replace(server.URL, "127.0.0.1", "localhost", 1)} {
		b, err := New(simulatedSecrets(goodCredentials())).Open(t.Context(), "team", destination(endpoint, "backups"))
		must(t, err)
		fails(t, put(t, b, "file", []byte("x")), "invalid ValidationFailed", "loopback")
	}
	equal(t, "reached", false, reached.Load())
}
