package storeproxy

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"berth.dev/berth/service/internal/store/proxyreport"
)

// A refusal and a delay are reported for this long.
const (
	refusalMemory = 5 * time.Minute
	delayMemory   = 30 * time.Second
)

// incidents is what has lately been done to one tenant's writes through this replica.
type incidents struct {
	mutex                sync.Mutex
	refused              int64
	cause                string
	delay                time.Duration
	refusedAt, delayedAt time.Time
}

func (i *incidents) refuse(bytes int64) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	i.refused, i.refusedAt = bytes, time.Now()
}

func (i *incidents) delayBy(cause string, duration time.Duration) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	i.cause, i.delay, i.delayedAt = cause, i.delay+duration, time.Now()
}

func (i *incidents) report(now time.Time) proxyreport.Tenant {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	report := proxyreport.Tenant{Delay: i.delay}
	if now.Sub(i.refusedAt) < refusalMemory {
		report.Refused = i.refused
	}
	if now.Sub(i.delayedAt) < delayMemory {
		report.Throttled = i.cause
	}
	return report
}

func (p *Proxy) serveReport(context.Context, *emptypb.Empty) (*wrapperspb.BytesValue, error) {
	report := proxyreport.Report{}
	for _, t := range p.directory.served() {
		entry := t.share.incidents.report(time.Now())
		if used, counted := t.meter.used(); counted {
			entry.Used, entry.Quota = used, t.Quota
		}
		report[t.ID] = entry
	}
	text, err := json.Marshal(report)
	return wrapperspb.Bytes(text), err
}
