metadata:
  name: demo-ceer4cis3z7h
  namespace: team
spec:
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
    - port: 8131
      protocol: TCP
    to:
    - podSelector:
        matchLabels:
          app.kubernetes.io/component: tunnel
          berth.dev/tenant-id: ceer4cis3z7h
  - to:
    - ipBlock:
        cidr: 0.0.0.0/0
    - ipBlock:
        cidr: ::/0
  - ports:
    - port: 2379
      protocol: TCP
    to:
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: berth-system
      podSelector:
        matchLabels:
          app.kubernetes.io/component: store-proxy
  ingress:
  - ports:
    - port: 6443
      protocol: TCP
  podSelector:
    matchLabels:
      app.kubernetes.io/component: control-plane
      berth.dev/tenant-id: ceer4cis3z7h
  policyTypes:
  - Ingress
  - Egress
