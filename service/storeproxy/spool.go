package storeproxy

import (
	"fmt"
	"os"
	"runtime"
	"sync"
	"syscall"

	"google.golang.org/grpc/encoding"
	grpcproto "google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/proto"
)

// spoolMemory is how much of a list is kept in memory.
const spoolMemory = 256 << 10

// spool gathers one response. A list must be sent as one message, and may be as large as a quota.
// So a large one goes to a file that has no name, whose pages the kernel can drop and read again.
type spool struct {
	memory    []byte
	file      *os.File
	fileBytes int
}

func (s *spool) add(message proto.Message) (err error) {
	if s.memory, err = (proto.MarshalOptions{}).MarshalAppend(s.memory, message); err != nil || s.file == nil && len(s.memory) <= spoolMemory {
		return err
	}
	if err := s.flush(); err != nil {
		return fmt.Errorf("the store's proxy cannot keep a large list in its temporary folder: %w", err)
	}
	return nil
}

func (s *spool) flush() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "list"); err != nil {
			return err
		} else if err := os.Remove(s.file.Name()); err != nil {
			return err
		}
	}
	written, err := s.file.Write(s.memory)
	s.memory, s.fileBytes = s.memory[:0], s.fileBytes+written
	return err
}

func (s *spool) discard() {
	if s.file != nil {
		_ = s.file.Close() // Nothing is read through it.
	}
}

// buffer returns all that was added, and calls done once no file is kept for it.
func (s *spool) buffer(done func()) (mem.Buffer, error) {
	defer s.discard()
	if s.file == nil {
		done()
		return mem.SliceBuffer(s.memory), nil
	}
	data, err := syscall.Mmap(int(s.file.Fd()), 0, s.fileBytes, syscall.PROT_READ, syscall.MAP_SHARED)
	if err != nil {
		done()
		return nil, err
	}
	release := mapping(sync.OnceFunc(func() {
		_ = syscall.Munmap(data) // It fails only for what is not mapped.
		done()
	}))
	// gRPC frees a buffer when it has sent it, but may just drop one whose connection breaks.
	held := new(data)
	runtime.AddCleanup(held, func(release mapping) { release() }, release)
	return mem.NewBuffer(held, release), nil
}

// mapping is the pool of one mapped file.
type mapping func()

func (mapping) Get(length int) *[]byte { return new(make([]byte, length)) }
func (m mapping) Put(*[]byte)          { m() }

// codec sends a mem.Buffer as the message that it already encodes.
type codec struct{ encoding.CodecV2 }

func newCodec() codec { return codec{encoding.GetCodecV2(grpcproto.Name)} }

func (c codec) Marshal(message any) (mem.BufferSlice, error) {
	if encoded, ok := message.(mem.Buffer); ok {
		return mem.BufferSlice{encoded}, nil
	}
	return c.CodecV2.Marshal(message)
}
