package tenantapi

import (
	"io"
	"net/http"
	"sync"
	"time"

	"berth.dev/berth/service/internal/kube/owned"
)

// maxResponseBytes bounds every answer. That includes a watch, whose decoder holds a whole event before it checks its size.
const maxResponseBytes = 16 << 20

// connection carries a session's requests. A transport holds on to much of a closed connection, so a connection at rest has none.
type connection struct {
	access Access

	mutex     sync.Mutex
	transport *http.Transport
}

func (c *connection) open() (*http.Transport, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.transport == nil {
		transport, err := newTransport(c.access.CA, c.access.Cert, c.access.Key)
		if err != nil {
			return nil, err
		}
		transport.DisableKeepAlives, transport.ForceAttemptHTTP2, transport.IdleConnTimeout = false, true, quietTime
		transport.HTTP2 = &http.HTTP2Config{SendPingTimeout: 30 * time.Second, PingTimeout: requestTimeout}
		c.transport = transport
	}
	return c.transport, nil
}

// closeIdle lets requests that are under way go on. Their connection closes once it is idle.
func (c *connection) closeIdle() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.transport != nil {
		c.transport.CloseIdleConnections()
		c.transport = nil
	}
}

func (c *connection) RoundTrip(request *http.Request) (*http.Response, error) {
	transport, err := c.open()
	if err != nil {
		return nil, err
	}
	request = request.Clone(request.Context())
	request.Header.Set("User-Agent", owned.Manager)
	response, err := transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if request.URL.Query().Get("watch") == "true" {
		// A plain end lets the watcher go on from its last whole event, without a new list.
		response.Body = struct {
			io.Reader
			io.Closer
		}{io.LimitReader(response.Body, maxResponseBytes), response.Body}
	} else {
		response.Body = http.MaxBytesReader(nil, response.Body, maxResponseBytes)
	}
	return response, nil
}
