// Command kms is a KMS v2 plugin whose key follows from the variable PASSPHRASE. Its argument is the socket to listen on.
package main

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"log"
	"os"
	"time"

	"k8s.io/kms/pkg/service"
)

const keyID = "local"

type plugin struct{ key cipher.AEAD }

func (p plugin) Encrypt(_ context.Context, _ string, plain []byte) (*service.EncryptResponse, error) {
	return &service.EncryptResponse{KeyID: keyID, Ciphertext: p.key.Seal(nil, nil, plain, nil)}, nil
}

func (p plugin) Decrypt(_ context.Context, _ string, request *service.DecryptRequest) ([]byte, error) {
	return p.key.Open(nil, nil, request.Ciphertext, nil)
}

func (plugin) Status(context.Context) (*service.StatusResponse, error) {
	return &service.StatusResponse{Version: "v2", Healthz: "ok", KeyID: keyID}, nil
}

func main() {
	secret := sha256.Sum256([]byte(os.Getenv("PASSPHRASE")))
	block, _ := aes.NewCipher(secret[:]) // The length is right.
	key, _ := cipher.NewGCMWithRandomNonce(block)
	_ = os.Remove(os.Args[1]) // A container that restarts finds its old socket.
	log.Fatal(service.NewGRPCService(os.Args[1], time.Minute, plugin{key}).ListenAndServe())
}
