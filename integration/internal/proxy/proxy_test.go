package proxy

import (
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"testing"
)

func TestHandler(t *testing.T) {
	teapot := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTeapot) })
	secure, plain := httptest.NewTLSServer(teapot), httptest.NewServer(teapot)
	defer secure.Close()
	defer plain.Close()

	tests := map[string]struct{ allowed, url, want string }{
		"an allowed address":       {"127.0.0.1/32", secure.URL, "418"},
		"another address":          {"127.0.0.2/32", secure.URL, "Forbidden"},
		"a name for another":       {"127.0.0.2/32", strings.Replace(secure.URL, "127.0.0.1", "localhost", 1), "Forbidden"},
		"a request without tunnel": {"127.0.0.1/32", plain.URL, "405"},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			server := httptest.NewServer(Handler{Allowed: []netip.Prefix{netip.MustParsePrefix(test.allowed)}})
			defer server.Close()
			transport := secure.Client().Transport.(*http.Transport).Clone()
			transport.Proxy = http.ProxyURL(&url.URL{Scheme: "http", Host: server.Listener.Addr().String()})
			defer transport.CloseIdleConnections()
			request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, test.url, nil)
			if err != nil {
				t.Fatal(err)
			}
			var got string
			if response, err := transport.RoundTrip(request); err != nil {
				got = err.Error()
			} else {
				got = response.Status
				_ = response.Body.Close()
			}
			if !strings.HasPrefix(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}
