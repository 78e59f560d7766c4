package stage

import (
	"math"
	"testing"
	"time"

	"berth.dev/berth/service/internal/backupstore/archive"
	"berth.dev/berth/service/internal/controller/restore/controllercontext"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/etcd/etcdtest"
	"berth.dev/berth/service/internal/testenv"
)

func TestFloorIsAboveAllThatClientsSaw(t *testing.T) {
	now := time.Unix(1_800_000_000, 0)
	for name, c := range map[string]struct{ backup, previous, want int64 }{
		"any managed store that is lost": {backup: 5, want: now.UnixMicro()},
		"an hour after the backup":       {backup: 1 << 55, want: 1<<55 + 3600*writesPerSecond},
		"the store that is left":         {backup: 5, previous: 1 << 56, want: 1 << 56},
		"a forged backup":                {backup: math.MaxInt64, want: math.MaxInt64},
	} {
		work := transfer{now: now, backup: &controllercontext.Backup{Header: archive.Header{Revision: c.backup, Time: now.Add(-time.Hour)}}}
		work.previous = &etcdtest.Store{Snapshots: etcdtest.Snapshots{Mark: etcd.Mark{Seen: c.previous}}}
		testenv.Equal(t, name, c.want, work.floor(t.Context()))
	}
}
