package proxyreport

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"net"
	"strconv"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/wrapperspb"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/credentials/pki"
	"berth.dev/berth/service/internal/kube/naming"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/store/proxyca"
	"berth.dev/berth/service/internal/store/storekey"
)

// replica is one pod of a proxy.
type replica struct {
	store string
	conn  *grpc.ClientConn
	// usable tells the connection from one that needs another address or certificate.
	usable string
	// report is nil if the pod did not answer. delays are as of its last answer.
	report Report
	delays map[string]time.Duration
}

// follow keeps a replica for each proxy pod that runs.
func (p *Poller) follow(ctx context.Context) error {
	var pods corev1.PodList
	err := p.objects.Client.List(ctx, &pods, client.InNamespace(p.namespace),
		client.MatchingLabels{owned.ComponentLabel: storekey.ProxyComponent}, client.UnsafeDisableDeepCopy)
	if err != nil || len(pods.Items)+len(p.replicas) == 0 {
		return err
	}
	now, gone := time.Now(), sets.KeySet(p.replicas)
	ca, err := proxyca.Read(ctx, p.objects, p.namespace, now)
	for i := range pods.Items {
		pod := &pods.Items[i]
		if err != nil || pod.Status.PodIP == "" || pod.Status.Phase != corev1.PodRunning {
			continue
		}
		gone.Delete(pod.UID)
		r := cmp.Or(p.replicas[pod.UID], &replica{store: pod.Labels[v1alpha1.DataStoreIDLabel], delays: map[string]time.Duration{}})
		if usable := naming.Digest(16, pod.Status.PodIP, ca.PEM, now.Truncate(pki.LeafLifetime/2)); usable != r.usable {
			if err := r.connect(pod.Status.PodIP, storekey.ProxyHost("any", p.namespace), ca, now); err != nil {
				return err
			}
			r.usable, p.replicas[pod.UID] = usable, r
		}
	}
	for uid := range gone {
		p.replicas[uid].close()
		delete(p.replicas, uid)
	}
	return err
}

func (r *replica) connect(ip, name string, ca *proxyca.CA, now time.Time) error {
	pair, err := ca.Issue(pki.Leaf{CommonName: storekey.OperatorUser, Client: true}, now)
	if err != nil {
		return err
	}
	certificate, err := tls.X509KeyPair(pair.Cert, pair.Key)
	if err != nil {
		return err
	}
	config := &tls.Config{ServerName: name, RootCAs: x509.NewCertPool(), Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS13}
	config.RootCAs.AppendCertsFromPEM(ca.PEM)
	conn, err := grpc.NewClient("passthrough:///"+net.JoinHostPort(ip, strconv.Itoa(storekey.ClientPort)),
		grpc.WithTransportCredentials(credentials.NewTLS(config)), grpc.WithNoProxy(),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: backoff.Config{BaseDelay: time.Second, Multiplier: 1, MaxDelay: time.Second},
			MinConnectTimeout: interval}))
	if err == nil {
		r.close()
		r.conn = conn
	}
	return err
}

func (r *replica) close() {
	if r.conn != nil {
		_ = r.conn.Close() // It reports only that it was closed.
	}
}

func (r *replica) ask(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, interval)
	defer cancel()
	var err error
	if r.report, err = Ask(ctx, r.conn); err != nil {
		log.FromContext(ctx).V(1).Info("a store's proxy does not answer", "cause", err.Error())
	}
}

// Ask returns a proxy's report.
func Ask(ctx context.Context, conn grpc.ClientConnInterface) (report Report, err error) {
	var answer wrapperspb.BytesValue
	if err := conn.Invoke(ctx, "/"+Service+"/"+Method, &emptypb.Empty{}, &answer); err != nil {
		return nil, err
	}
	err = json.Unmarshal(answer.Value, &report)
	return report, err
}

// newDelay returns by how much a tenant's delay has grown. The replica counts from 0 again when the tenant's users change.
func (r *replica) newDelay(id string, total time.Duration) time.Duration {
	last := r.delays[id]
	if r.delays[id] = total; total == 0 {
		delete(r.delays, id)
	}
	if total < last {
		return total
	}
	return total - last
}
