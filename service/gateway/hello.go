package gateway

import (
	"bufio"
	"bytes"
	"container/list"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/pires/go-proxyproto"
)

const (
	helloTimeout = 5 * time.Second
	// maxHelloBytes is several times a hello with post-quantum keys.
	maxHelloBytes = 16 << 10
	// maxPending is how many connections may have yet to finish their hello.
	maxPending = 2048
)

var (
	errSilent   = errors.New("the peer sent nothing")
	errNameless = errors.New("the hello has no server name; dial the tenant by its name")
)

// hello is what a connection says before any encryption.
type hello struct {
	source     netip.Addr
	serverName string
	protocols  []string
	// stream is the connection, from the hello's first byte on.
	stream stream
}

// pending has the connections that have yet to finish their hello. When it is full the oldest goes, so slow ones cannot keep others out.
type pending struct {
	mutex       sync.Mutex
	connections list.List
}

func (p *pending) greet(client stream, proxies []netip.Prefix) (hello, error) {
	defer p.add(client)()
	if err := client.SetReadDeadline(time.Now().Add(helloTimeout)); err != nil {
		return hello{}, err
	}
	h, err := readHello(client, proxies)
	if err != nil {
		return h, err
	}
	return h, client.SetReadDeadline(time.Time{})
}

func (p *pending) add(client io.Closer) (remove func()) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.connections.Len() >= maxPending {
		_ = p.connections.Remove(p.connections.Front()).(io.Closer).Close() // Its reader reports that.
	}
	entry := p.connections.PushBack(client)
	return func() {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		p.connections.Remove(entry)
	}
}

func readHello(client stream, proxies []netip.Prefix) (hello, error) {
	h := hello{source: addressOf(client.RemoteAddr())}
	var seen bytes.Buffer
	reader := bufio.NewReaderSize(io.TeeReader(io.LimitReader(client, maxHelloBytes), &seen), 512)
	if contains(proxies, h.source) {
		header, err := proxyproto.Read(reader)
		if seen.Len() == 0 {
			return h, errSilent
		} else if err != nil {
			return h, fmt.Errorf("the peer is in gateway.proxyProtocolFrom, and sent no PROXY header: %w", err)
		} else if source, _, ok := header.TCPAddrs(); ok {
			h.source = addressOf(source)
		}
		seen.Next(seen.Len() - reader.Buffered())
	}

	var parsed bool
	err := tls.Server(readOnly{client, reader}, &tls.Config{GetConfigForClient: func(info *tls.ClientHelloInfo) (*tls.Config, error) {
		h.serverName, h.protocols, parsed = info.ServerName, info.SupportedProtos, true
		return nil, io.EOF
	}}).HandshakeContext(context.Background())
	switch {
	case seen.Len() == 0:
		return h, errSilent
	case !parsed:
		return h, fmt.Errorf("no whole TLS hello came within %s and %d bytes: %w", helloTimeout, maxHelloBytes, err)
	case h.serverName == "":
		return h, errNameless
	}
	h.stream = replayed{client, io.MultiReader(&seen, client)}
	return h, nil
}

// readOnly keeps crypto/tls from answering the hello that it parses.
type readOnly struct {
	net.Conn
	reader io.Reader
}

func (r readOnly) Read(p []byte) (int, error) { return r.reader.Read(p) }
func (readOnly) Write([]byte) (int, error)    { return 0, io.ErrClosedPipe }

type replayed struct {
	stream
	reader io.Reader
}

func (r replayed) Read(p []byte) (int, error) { return r.reader.Read(p) }
