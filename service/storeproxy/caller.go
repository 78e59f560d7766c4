package storeproxy

import (
	"context"
	"encoding/json"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"

	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/storekey"
)

// callerHeader has a caller as JSON. It counts only in a call from another proxy.
const callerHeader = "berth-caller-bin"

var errDenied = status.Error(codes.PermissionDenied, "this certificate is not, or no longer, that of a tenant of this store")

// caller is who made a request, and how it came here.
type caller struct {
	id   string
	User string `json:"user"`
	// Hops counts the proxies that have forwarded the request. Handover is from the record of the last.
	Hops     int   `json:"hops"`
	Handover int64 `json:"handover"`
}

func identify(ctx context.Context) (c caller, err error) {
	if client, ok := peer.FromContext(ctx); ok {
		if info, ok := client.AuthInfo.(credentials.TLSInfo); ok && len(info.State.VerifiedChains) > 0 {
			c.User = info.State.VerifiedChains[0][0].Subject.CommonName
		}
	}
	if c.User == storekey.ProxyUser {
		if given := metadata.ValueFromIncomingContext(ctx, callerHeader); len(given) != 1 || json.Unmarshal([]byte(given[0]), &c) != nil {
			return c, errDenied
		}
	}
	var ok bool
	if c.id, ok = etcd.IDOf(c.User); !ok {
		return c, errDenied
	}
	return c, nil
}

// forwarded returns the context for passing the caller's request on.
func (c caller) forwarded(ctx context.Context, handover int64) context.Context {
	c.Hops, c.Handover = c.Hops+1, handover
	text, _ := json.Marshal(c) // Strings and numbers always encode.
	return metadata.AppendToOutgoingContext(ctx, callerHeader, string(text))
}
