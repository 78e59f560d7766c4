package storeproxy

import (
	"crypto/tls"
	"sync"

	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc"

	"berth.dev/berth/service/internal/store/etcd"
)

// peers keeps a connection to each proxy of another store to which a tenant has moved.
type peers struct {
	tls     *tls.Config
	mutex   sync.Mutex
	clients map[string]*clientv3.Client
}

func (p *peers) dial(address string) (*grpc.ClientConn, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.clients[address] == nil {
		client, err := etcd.Dial([]string{"https://" + address}, p.tls)
		if err != nil {
			return nil, err
		}
		p.clients[address] = client
	}
	return p.clients[address].ActiveConnection(), nil
}

func (p *peers) close() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, client := range p.clients {
		_ = client.Close() // It reports only that it was closed.
	}
}
