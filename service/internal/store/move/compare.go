package move

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"go.etcd.io/etcd/api/v3/mvccpb"
	clientv3 "go.etcd.io/etcd/client/v3"

	"berth.dev/berth/service/internal/store/keyrange"
	"berth.dev/berth/service/internal/store/proxyrecord"
)

// compareContents reads both sides again, as the tenant would see them. It leaves the keys that expire to compareCounts,
// since the copy cannot be read at a revision at which just the same ones are left.
func (c *copier) compareContents(ctx context.Context) error {
	original, err := digest(ctx, c.from, c.root, c.revision, c.source.Revisions)
	if err != nil {
		return err
	}
	copied, err := digest(ctx, c.to, c.root, 0, proxyrecord.Revisions{})
	if err == nil && copied != original {
		return errors.New("the copy differs from the original, so the tenant stays where it is")
	}
	return err
}

func digest(ctx context.Context, store *clientv3.Client, root string, revision int64, revisions proxyrecord.Revisions) (string, error) {
	hash := sha256.New()
	_, err := reader(store).Keys(ctx, keyrange.Under(root, revision), func(kv *mvccpb.KeyValue) error {
		if revisions.Translate(kv); kv.Lease == 0 {
			fmt.Fprintf(hash, "%q %d %d %s", kv.Key, kv.ModRevision, len(kv.Value), kv.Value)
		}
		return nil
	})
	return string(hash.Sum(nil)), err
}

// compareCounts is quick enough for the hold. It returns the new store's revision at which the copy is complete.
func (c *copier) compareCounts(ctx context.Context) (int64, error) {
	original, err := c.from.Get(ctx, c.root, clientv3.WithPrefix(), clientv3.WithCountOnly(), clientv3.WithRev(c.revision))
	if err != nil {
		return 0, err
	}
	copied, err := c.to.Get(ctx, c.root, clientv3.WithPrefix(), clientv3.WithCountOnly())
	if err != nil {
		return 0, err
	} else if copied.Count != original.Count {
		return 0, fmt.Errorf("the copy has %d keys and the original %d, so the tenant stays where it is", copied.Count, original.Count)
	}
	return copied.Header.Revision, nil
}
