package node

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/time/rate"
	certificatesv1 "k8s.io/api/certificates/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/certificate"
	"k8s.io/client-go/util/certificate/csr"
	"k8s.io/client-go/util/keyutil"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/internal/agentprotocol"
	"berth.dev/berth/internal/nodeprotocol"
)

const requestTimeout = 10 * time.Second

// join returns the tenant's configuration for kubelets, once the kubelet has a credential that the tenant accepts. It waits for as long as that takes.
func (n *node) join(ctx context.Context) (published string, err error) {
	saying := rate.Sometimes{Interval: 10 * time.Second}
	for {
		settings := n.settings.Load()
		err := errors.New("it has no credential, and the operator has yet to give it a token")
		if holds(claimFile, settings.Config.ClaimID) {
			if published, err = readAsKubelet(ctx); err == nil {
				return published, nil
			}
		}
		if settings.Join.Token != "" {
			if published, err = bootstrap(ctx, settings.Config, settings.Join); err == nil {
				return published, nil
			}
		}
		saying.Do(func() { log.FromContext(ctx).Info("the node waits for its tenant", "cause", err.Error()) })
		select {
		case <-n.syncDue:
		// A tenant that starts or wakes with the node answers within seconds.
		case <-time.After(min(max(time.Since(n.began)/30, 200*time.Millisecond), 5*time.Second)):
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
}

// asKubelet has no timeout, which would also end watches.
func asKubelet() (kubernetes.Interface, error) {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfigFile)
	if err != nil {
		return nil, err
	}
	config.UserAgent, config.QPS = "berth-node", -1
	return kubernetes.NewForConfig(config)
}

func readAsKubelet(ctx context.Context) (string, error) {
	client, err := asKubelet()
	if err != nil {
		return "", err
	}
	return readPublished(ctx, client)
}

func readPublished(ctx context.Context, client kubernetes.Interface) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	published, err := client.CoreV1().ConfigMaps(metav1.NamespaceSystem).Get(ctx, "kubelet-config", metav1.GetOptions{})
	if err != nil {
		return "", err
	}
	return published.Data["kubelet"], nil
}

// bootstrap gets the kubelet's first certificate, so the token never reaches the disk, and the kubelet's first request works.
func bootstrap(ctx context.Context, config nodeprotocol.Config, join agentprotocol.Join) (published string, err error) {
	cluster := clientcmdapi.Cluster{Server: "https://" + nodeprotocol.API.String(), TLSServerName: "kubernetes", CertificateAuthorityData: []byte(join.CA)}
	client, err := kubernetes.NewForConfig(&rest.Config{
		Host: cluster.Server, BearerToken: join.Token, UserAgent: "berth-node", QPS: -1,
		TLSClientConfig: rest.TLSClientConfig{ServerName: cluster.TLSServerName, CAData: cluster.CertificateAuthorityData},
	})
	if err != nil {
		return "", err
	}
	if published, err = readPublished(ctx, client); err != nil {
		return "", err
	}
	certificatePEM, keyPEM, err := requestCertificate(ctx, client, config.Name)
	if err != nil {
		return "", fmt.Errorf("the tenant gives the kubelet no certificate: %w", err)
	}

	// The pods of an earlier claim on this disk were drained or given up. Their volumes stay.
	stale := certDir
	if !holds(claimFile, config.ClaimID) {
		stale = kubeletDir
	}
	if err := errors.Join(os.RemoveAll(stale), os.RemoveAll(trustFile)); err != nil {
		return "", err
	}
	store, err := certificate.NewFileStoreWithLogger(log.FromContext(ctx), "kubelet-client", certDir, certDir, "", "")
	if err == nil {
		_, err = store.Update(certificatePEM, keyPEM)
	}
	if err != nil {
		return "", err
	}
	kubeconfig, err := clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"tenant": &cluster},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"kubelet": {ClientCertificate: store.CurrentPath(), ClientKey: store.CurrentPath()}},
		Contexts:       map[string]*clientcmdapi.Context{"node": {Cluster: "tenant", AuthInfo: "kubelet"}},
		CurrentContext: "node",
	})
	if err := errors.Join(err, write(caFile, cluster.CertificateAuthorityData), write(kubeconfigFile, kubeconfig)); err != nil {
		return "", err
	}
	return published, write(claimFile, []byte(config.ClaimID))
}

func requestCertificate(ctx context.Context, client kubernetes.Interface, name string) (certificatePEM, keyPEM []byte, err error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	request, err := cert.MakeCSR(key, &pkix.Name{CommonName: "system:node:" + name, Organization: []string{"system:nodes"}}, nil, nil)
	if err != nil {
		return nil, nil, err
	}
	requestName, uid, err := csr.RequestCertificateWithContext(ctx, client, request, "", certificatesv1.KubeAPIServerClientKubeletSignerName, nil,
		certificate.DefaultKubeletClientGetUsages(key), key)
	if err != nil {
		return nil, nil, err
	}
	if certificatePEM, err = csr.WaitForCertificate(ctx, client, requestName, uid); err != nil {
		return nil, nil, err
	}
	keyPEM, err = keyutil.MarshalPrivateKeyToPEM(key)
	return certificatePEM, keyPEM, err
}
