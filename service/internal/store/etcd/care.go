package etcd

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
)

// inspectTimeout is short, since a member that is down is asked in every pass.
const inspectTimeout = 2 * time.Second

// Care looks after a store as a whole. An endpoint or leader is one member's own client URL.
//
// Changes of membership go to the leader, since a follower would forward them without Berth's
// certificate. They return a waiting error while etcd finds it too early for them.
type Care interface {
	// Origin returns the revision at which a managed store began.
	Origin(ctx context.Context) (int64, error)
	// Inspect asks one member about itself.
	Inspect(ctx context.Context, endpoint string) (Report, error)

	// Members lists the members as a quorum sees them.
	Members(ctx context.Context, leader string) ([]Member, error)
	// AddLearner adds a member that gets the data and has no vote.
	AddLearner(ctx context.Context, leader, peerURL string) error
	// Promote gives a vote to a learner that has caught up.
	Promote(ctx context.Context, leader string, id uint64) error
	// RemoveMember removes a member for good.
	RemoveMember(ctx context.Context, leader string, id uint64) error

	// Compact drops the history before a revision, and may take minutes. Unless force
	// is set, it stops short of what a running snapshot reads.
	Compact(ctx context.Context, revision int64, force bool) error
	// AnnounceCompaction tells API servers to drop from their caches the history before the last such call.
	AnnounceCompaction(ctx context.Context) error
	// Defragment shrinks a member's file. That may take minutes, in which the member does not answer.
	Defragment(ctx context.Context, endpoint string) error
	// Disarm lets a store that was full take writes again.
	Disarm(ctx context.Context) error
}

// Report is what a member says of itself.
type Report struct {
	Endpoint string
	// Leader is true if it leads, and Leaderless if it knows of none that does.
	Leader, Leaderless bool
	Revision           int64
	// Origin is the revision at which its copy of the store began, or 0 if it cannot tell.
	Origin int64
	// Size is that of its file, in bytes. Limit is 0 before etcd 3.6.
	Size, InUse, Limit int64
	// Full is true while the store refuses writes because some member ran out of room.
	Full bool
}

func (c *connection) Inspect(ctx context.Context, endpoint string) (report Report, err error) {
	ctx, cancel := context.WithTimeout(ctx, inspectTimeout)
	defer cancel()
	err = c.at(ctx, endpoint, func(ctx context.Context, member *clientv3.Client) error {
		status, err := maintenance(member).Status(ctx, &etcdserverpb.StatusRequest{}, grpc.WaitForReady(true))
		if err != nil {
			return rpctypes.Error(err)
		}
		report = Report{
			Endpoint: endpoint, Leader: status.Leader == status.Header.MemberId, Leaderless: status.Leader == 0, Revision: status.Header.Revision,
			Size: status.DbSize, InUse: status.DbSizeInUse, Limit: status.DbSizeQuota, Full: isFull(status),
		}
		report.Origin, err = readOrigin(ctx, member, clientv3.WithSerializable())
		return err
	})
	return report, err
}

func isFull(status *etcdserverpb.StatusResponse) bool {
	return slices.ContainsFunc(status.Errors, func(text string) bool { return strings.Contains(text, etcdserverpb.AlarmType_NOSPACE.String()) })
}

// at is like do, on a connection to one member. PostgreSQL counts as one.
func (c *connection) at(ctx context.Context, endpoint string, operation func(context.Context, *clientv3.Client) error) error {
	if c.database != nil {
		return c.do(ctx, func(ctx context.Context) error { return operation(ctx, c.client) })
	}
	client, err := Dial([]string{endpoint}, c.tls)
	if err != nil {
		return err
	}
	defer func() { _ = client.Close() }()
	member := &connection{name: c.name, access: Access{Endpoints: []string{endpoint}}}
	return member.do(ctx, func(ctx context.Context) error {
		err := operation(ctx, client)
		if errors.Is(err, rpctypes.ErrUnhealthy) || errors.Is(err, rpctypes.ErrMemberLearnerNotReady) || errors.Is(err, rpctypes.ErrMemberNotEnoughStarted) {
			return chain.Waiting(v1alpha1.ReasonPending, "DataStore %s: %w", c.name, err)
		}
		return err
	})
}

// maintenance uses the client's own connection. The client's methods would open another for each call.
func maintenance(client *clientv3.Client) etcdserverpb.MaintenanceClient {
	return clientv3.RetryMaintenanceClient(client, client.ActiveConnection())
}
