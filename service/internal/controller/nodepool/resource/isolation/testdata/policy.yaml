egress:
- ports:
  - port: 53
    protocol: UDP
  - port: 53
    protocol: TCP
- ports:
  - port: 5353
    protocol: UDP
  - port: 5353
    protocol: TCP
  to:
  - namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: openshift-dns
- ports:
  - port: 7472
    protocol: UDP
  to:
  - podSelector:
      matchLabels:
        app.kubernetes.io/component: node
        berth.dev/tenant-id: first
- ports:
  - port: 6443
    protocol: TCP
  to:
  - podSelector:
      matchLabels:
        app.kubernetes.io/component: control-plane
        berth.dev/tenant-id: first
- ports:
  - port: 8132
    protocol: TCP
  to:
  - podSelector:
      matchLabels:
        app.kubernetes.io/component: tunnel
        berth.dev/tenant-id: first
- to:
  - ipBlock:
      cidr: 128.0.0.0/1
- to:
  - ipBlock:
      cidr: 10.1.2.0/24
ingress:
- from:
  - podSelector:
      matchLabels:
        app.kubernetes.io/component: node
        berth.dev/tenant-id: first
  ports:
  - port: 7472
    protocol: UDP
- ports:
  - port: 7473
    protocol: TCP
  - port: 30053
    protocol: UDP
podSelector:
  matchLabels:
    berth.dev/pool-id: 3sddwrufaqfy
policyTypes:
- Ingress
- Egress
