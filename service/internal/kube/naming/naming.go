// Package naming derives identifiers and object names.
package naming

import (
	"crypto/sha256"
	"encoding/base32"
	"encoding/json"
	"strings"
)

// Digest returns length letters and digits, at most 52, that stand for the values.
// The values must be plain data that JSON can encode.
func Digest(length int, values ...any) string {
	data, err := json.Marshal(values)
	if err != nil {
		panic(err)
	}
	sum := sha256.Sum256(data)
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:])[:length])
}

// Label turns any object name into a DNS-1035 label of at most limit bytes. It
// is for people to read: different names can give the same label, so an
// object's name must add an identifier to it.
func Label(name string, limit int) string {
	label := strings.ReplaceAll(name, ".", "-")
	if label == "" || label[0] < 'a' {
		label = "x" + label
	}
	return strings.TrimRight(label[:min(len(label), limit)], "-")
}

// TunnelSuffix ends the name of the Service that a tenant's nodes dial for the tunnel.
const TunnelSuffix = "-tunnel"

// OfTenant names an object that is made for a tenant. Without a suffix it is the name of the API's Service.
func OfTenant(name, id, suffix string) string { return Label(name, 30) + "-" + id + suffix }
