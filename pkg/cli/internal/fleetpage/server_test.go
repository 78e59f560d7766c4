package fleetpage

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"berth.dev/berth/pkg/cli/internal/kubetest"
)

func TestPrivate(t *testing.T) {
	server := NewPrivate(newBoard(scope{}))
	for name, c := range map[string]struct {
		request     string
		status      int
		contentType string
	}{
		"the page":                 {"GET 127.0.0.1:8000 /TOKEN/", 200, "text/html"},
		"a forwarded port":         {"GET LocalHost:9 /TOKEN/main.js", 200, "text/javascript"},
		"IPv6":                     {"GET [::1]:9 /TOKEN/style.css", 200, "text/css"},
		"without the last slash":   {"GET 127.0.0.1 /TOKEN", 302, "text/html"},
		"no token":                 {"GET 127.0.0.1 /", 403, "text/plain"},
		"no token for the data":    {"GET 127.0.0.1 /events", 403, "text/plain"},
		"another run's token":      {"GET 127.0.0.1 /" + NewPrivate(nil).token + "/events", 403, "text/plain"},
		"another name":             {"GET example.com:8000 /TOKEN/events", 421, "text/plain"},
		"a name that begins alike": {"GET localhost.example.com /TOKEN/", 421, "text/plain"},
		"a write":                  {"POST 127.0.0.1 /TOKEN/events", 405, "text/plain"},
		"a file outside":           {"GET 127.0.0.1 /TOKEN/../server.go", 404, "text/plain"},
	} {
		t.Run(name, func(t *testing.T) {
			words := strings.Fields(strings.Replace(c.request, "TOKEN", server.token, 1))
			got := httptest.NewRecorder()
			server.ServeHTTP(got, httptest.NewRequestWithContext(t.Context(), words[0], "http://"+words[1]+words[2], nil))
			contentType, _, _ := strings.Cut(got.Header().Get("Content-Type"), ";")
			expect(t, []any{c.status, c.contentType, policy}, []any{got.Code, contentType, got.Header().Get("Content-Security-Policy")})
			if c.status >= http.StatusBadRequest && strings.Contains(got.Body.String(), server.token) {
				t.Error("a refusal gives the token away")
			}
		})
	}
}

func TestStream(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		type views = map[string]json.RawMessage
		board, page := newBoard(scope{Server: "s"}), httptest.NewRecorder()
		board.set("tenants", section{state: stateLive, views: views{"a": []byte("1"), "b": []byte("1"), "c": []byte("1")}})
		ctx, leave := context.WithCancel(t.Context())
		go func() {
			time.Sleep(batching / 2)
			board.set("tenants", section{state: stateLive, views: views{"a": []byte("1"), "b": []byte("2")}})
			last := views{"a": []byte("1"), "b": []byte("3")}
			board.set("tenants", section{state: stateLive, views: last})
			time.Sleep(time.Second)
			board.set("tenants", section{state: stateLost, message: "why", since: now, views: last})
			time.Sleep(heartbeat + heartbeat/2)
			leave()
		}()
		board.stream(ctx, page, board.scope, unfiltered)
		expect(t, []string{
			`data: {"scope":{"server":"s"},"sections":{"tenants":{"state":"live","put":{"a":1,"b":1,"c":1}}}}`,
			`data: {"sections":{"tenants":{"state":"live","put":{"b":3},"gone":["c"]}}}`,
			`data: {"sections":{"tenants":{"state":"lost","message":"why"}},"lost":{"message":"why","since":"2030-01-01T00:00:00Z"}}`,
			`data: {"lost":{"message":"why","since":"2030-01-01T00:00:00Z"}}`,
			"",
		}, strings.Split(page.Body.String(), "\n\n"))
	})
}

func TestAServerThatHangsIsNoticed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		board, hangs := newBoard(scope{}), atomic.Bool{}
		go board.probe(t.Context(), func(ctx context.Context) error {
			if hangs.Load() {
				<-ctx.Done()
			}
			return ctx.Err()
		})
		lostAfter := func(wait time.Duration) loss {
			time.Sleep(wait)
			synctest.Wait()
			latest, _ := board.read()
			return latest.lost()
		}
		expect(t, loss{}, lostAfter(10*probeInterval))
		hangs.Store(true)
		want := loss{"Cannot follow the management cluster: context deadline exceeded.", time.Now()}
		expect(t, want, lostAfter(7*time.Second))
		expect(t, want, lostAfter(time.Minute))
		hangs.Store(false)
		expect(t, loss{}, lostAfter(7*time.Second))
	})
}

func TestConnectionsAreLimited(t *testing.T) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	go func() { _ = Serve(t.Context(), listener, http.NotFoundHandler()) }()
	var last net.Conn
	for range maxConnections + 1 {
		if last, err = new(net.Dialer).DialContext(t.Context(), "tcp", listener.Addr().String()); err != nil {
			t.Fatal(err)
		}
		connection := last
		t.Cleanup(func() { _ = connection.Close() })
	}
	_ = last.SetReadDeadline(time.Now().Add(readTimeout / 2))
	if _, err := last.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("the connection over the limit gives %v, want it closed", err)
	}
}

func TestAnUnreadableObjectStaysOnThePage(t *testing.T) {
	raw := kubetest.Object("berth.dev/v1alpha1", "TenantCluster", "namespace: team, name: odd", "status: {nodes: many}")
	var view tenantView
	if err := json.Unmarshal(reader(viewTenant)(raw)(now), &view); err != nil {
		t.Fatal(err)
	}
	expect(t, "team/odd", view.Namespace+"/"+view.Name)
	expectConcerns(t, []string{"warning Unreadable"}, view.Concerns)
}
