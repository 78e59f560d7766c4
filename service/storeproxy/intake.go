package storeproxy

import (
	"context"
	"sync"

	"google.golang.org/grpc/peer"
)

const (
	// largeBytes is the size from which a write counts against maxLargeWrites.
	largeBytes     = 64 << 10
	maxLargeWrites = 4
)

// intake bounds the memory of writes that are delayed, by leaving further ones unread with their client. The bound is for each of
// a tenant's connections. An API server has one for each resource, so its leases never wait behind its large objects.
type intake struct {
	mutex   sync.Mutex
	senders map[sender]*senderSlots
}

type sender struct{ id, address string }

type senderSlots struct {
	slots
	users int
}

// take waits until the caller's next write may be read. release may be called more than once.
func (i *intake) take(ctx context.Context) (release func(), err error) {
	c, err := identify(ctx)
	if err != nil {
		return nil, err
	}
	client, _ := peer.FromContext(ctx)
	from := sender{c.id, client.Addr.String()}
	own := i.use(from, 1)
	if err := own.take(ctx); err != nil {
		i.use(from, -1)
		return nil, err
	}
	return sync.OnceFunc(func() {
		own.free()
		i.use(from, -1)
	}), nil
}

func (i *intake) use(from sender, change int) slots {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	own := i.senders[from]
	if own == nil {
		own = &senderSlots{slots: make(slots, maxLargeWrites)}
		i.senders[from] = own
	}
	if own.users += change; own.users == 0 {
		delete(i.senders, from)
	}
	return own.slots
}
