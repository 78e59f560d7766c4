package addons

import (
	"fmt"
	"sync"
)

// These bound all of a tenant's manifests together. Package yamllimit bounds each document.
const (
	// maxObjects keeps the inventory within one ConfigMap.
	maxObjects   = 1000
	maxDocuments = 10_000
	maxBytes     = 8 << 20
	maxValues    = 1_000_000
)

// usage counts each alias as a copy of its anchor.
type usage struct {
	objects, documents, values int
	// bytes is the length of the keys and values, and text that of the sources or of the objects as JSON.
	bytes, text int
	// unpacked is the length of what gzip files hold.
	unpacked int
}

func (u usage) check() error {
	const advice = "install some by other means"
	switch {
	case u.objects > maxObjects:
		return fmt.Errorf("the manifests hold more than %d objects; %s", maxObjects, advice)
	case u.documents > maxDocuments:
		return fmt.Errorf("the manifests hold more than %d documents; remove the empty ones", maxDocuments)
	case u.values > maxValues:
		return fmt.Errorf("the manifests hold more than %d keys and values, with their aliases expanded; %s", maxValues, advice)
	case max(u.bytes, u.text, u.unpacked) > maxBytes:
		return fmt.Errorf("the manifests take more than %d MiB, as written or with their aliases expanded; %s", maxBytes>>20, advice)
	default:
		return nil
	}
}

// A document within both takes a few megabytes at most to parse. A larger one can take fifty.
const (
	smallBytes  = 32 << 10
	smallValues = 10_000
)

var parsingLarge sync.Mutex

// admit lets the whole operator work on one large document at a time. Small ones never wait.
func admit(large bool) (done func()) {
	if !large {
		return func() {}
	}
	parsingLarge.Lock()
	return parsingLarge.Unlock
}
