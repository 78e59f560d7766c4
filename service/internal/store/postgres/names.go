package postgres

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

const (
	// kine has a row of this name for its own use, so the key has another.
	compactionKey  = "compact_rev_key"
	compactionName = "berth/v1/compact_rev_key"
	// maxKeyBytes is within what an index of PostgreSQL takes.
	maxKeyBytes = 2000
)

var errKey = status.Errorf(codes.InvalidArgument, "a key in PostgreSQL must be UTF-8 without a zero byte, and at most %d bytes long", maxKeyBytes)

// span is the names from start, up to and without end.
type span struct{ start, end string }

func (s span) has(name string) bool { return s.start <= name && name < s.end }

// nameOf returns the name of a key's rows.
func nameOf(key []byte) (string, error) {
	switch name := string(key); {
	case name == compactionKey:
		return compactionName, nil
	case name == "" || len(name) > maxKeyBytes || !utf8.ValidString(name) || strings.Contains(name, "\x00"):
		return "", errKey
	default:
		return name, nil
	}
}

func keyOf(name string) []byte {
	if name == compactionName {
		return []byte(compactionKey)
	}
	return []byte(name)
}

// spanOf reads a range as etcd does. A zero byte at the end of its start asks for what follows a key.
func spanOf(key, end []byte) (span, error) {
	if len(end) == 0 {
		name, err := nameOf(key)
		return span{name, name + "\x01"}, err
	}
	if before, follows := bytes.CutSuffix(key, []byte{0}); follows {
		key = append(slices.Clone(before), 1)
	}
	if string(end) == "\x00" {
		end = []byte(string(utf8.MaxRune))
	}
	if both := string(key) + string(end); !utf8.Valid(key) || !utf8.Valid(end) || strings.Contains(both, "\x00") {
		return span{}, errKey
	}
	return span{string(key), string(end)}, nil
}
