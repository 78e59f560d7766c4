package storeproxy

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/peer"

	"berth.dev/berth/service/internal/store/etcd"
)

func TestLargeWritesHoldUpOnlyTheirConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		i := intake{senders: map[sender]*senderSlots{}}
		var releases []func()
		admits := func(id string, port int) bool {
			state := tls.ConnectionState{VerifiedChains: [][]*x509.Certificate{{{Subject: pkix.Name{CommonName: etcd.User(id)}}}}}
			client := &peer.Peer{Addr: &net.TCPAddr{Port: port}, AuthInfo: credentials.TLSInfo{State: state}}
			ctx, cancel := context.WithTimeout(peer.NewContext(t.Context(), client), time.Second)
			defer cancel()
			release, err := i.take(ctx)
			if errors.Is(err, context.DeadlineExceeded) {
				return false
			}
			must(t, err)
			releases = append(releases, release)
			return true
		}
		for range maxLargeWrites {
			expect(t, true, admits("blue", 1))
		}
		expect(t, []bool{false, true, true}, []bool{admits("blue", 1), admits("blue", 2), admits("green", 1)})
		for _, release := range releases {
			release()
			release()
		}
		expect(t, 0, len(i.senders))
	})
}
