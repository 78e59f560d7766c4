package etcd

import (
	"context"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/credentials/pki"
	"berth.dev/berth/service/internal/kube/naming"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/store/storekey"
)

// Pool keeps one connection to each store, and replaces it when the store's
// endpoints or credentials change.
type Pool struct {
	objects   owned.Objects
	namespace string

	mutex sync.Mutex
	open  map[string]pooled
}

type pooled struct {
	*connection
	digest string
	// renewAt is before the end of the certificate that was issued for the connection.
	renewAt time.Time
}

// NewPool returns a pool that finds credentials in Berth's namespace.
func NewPool(objects owned.Objects, namespace string) *Pool {
	return &Pool{objects: objects, namespace: namespace, open: map[string]pooled{}}
}

// Open implements [Stores].
func (p *Pool) Open(ctx context.Context, store *v1alpha1.DataStore) (Store, error) {
	endpoints, secret, err := p.locate(store)
	if err != nil {
		return nil, err
	}
	if found, err := p.objects.Find(ctx, secret); err != nil {
		return nil, err
	} else if !found {
		return nil, chain.Invalid(v1alpha1.ReasonInvalidCredentials,
			"the credentials of DataStore %s, Secret %s/%s, do not exist; create that Secret", store.Name, secret.Namespace, secret.Name)
	}
	digest := naming.Digest(26, endpoints, secret.Data)

	p.mutex.Lock()
	defer p.mutex.Unlock()
	if current := p.open[store.Name]; current.digest == digest && time.Now().Before(current.renewAt) {
		return current.connection, nil
	}
	var conn *connection
	if store.Spec.Postgres != nil {
		conn, err = connectPostgres(secret.Data)
	} else {
		conn, err = connectEtcd(endpoints, secret.Data)
	}
	if err != nil {
		return nil, chain.Invalid(v1alpha1.ReasonInvalidCredentials,
			"the credentials of DataStore %s, Secret %s/%s, cannot be used: %w", store.Name, secret.Namespace, secret.Name, err)
	}
	conn.name, conn.proxy = store.Name, storekey.ProxyAddress(store.Name, p.namespace)
	p.drop(store.Name)
	p.open[store.Name] = pooled{connection: conn, digest: digest, renewAt: time.Now().Add(pki.LeafLifetime / 2)}
	return conn, nil
}

// Close implements [Stores].
func (p *Pool) Close(name string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.drop(name)
}

// CloseAll drops every connection.
func (p *Pool) CloseAll() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for name := range p.open {
		p.drop(name)
	}
}

func (p *Pool) drop(name string) {
	if current, ok := p.open[name]; ok {
		current.close()
		delete(p.open, name)
	}
}

func (p *Pool) locate(store *v1alpha1.DataStore) (endpoints []string, secret *corev1.Secret, err error) {
	secret = &corev1.Secret{}
	secret.Namespace = p.namespace
	external := store.Spec.Etcd.External
	if database := store.Spec.Postgres; database != nil {
		secret.Name = database.CredentialsSecretName
		return nil, secret, nil
	} else if external == nil {
		secret.Name = storekey.CASecret(store.Name)
		return []string{storekey.ClientURL(store.Name, p.namespace)}, secret, nil
	}
	secret.Name = external.CredentialsSecretName
	endpoints, err = parseEndpoints(store.Name, external.Endpoints)
	return endpoints, secret, err
}
