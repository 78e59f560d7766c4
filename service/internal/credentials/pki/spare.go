package pki

import (
	"crypto/rand"
	"crypto/rsa"
	"sync"
	"sync/atomic"
)

// spare is the next signing key. To make one takes as long as all else that comes before a new tenant's pod.
var spare atomic.Pointer[func() (*rsa.PrivateKey, error)]

// takeSigningKey hands out each key once, and begins the next.
func takeSigningKey() (*rsa.PrivateKey, error) {
	generate := func() (*rsa.PrivateKey, error) { return rsa.GenerateKey(rand.Reader, 2048) }
	next := sync.OnceValues(generate)
	if last := spare.Swap(&next); last != nil {
		generate = *last
	}
	defer func() { go func() { _, _ = next() }() }() // Whoever takes the key gets its error.
	return generate()
}
