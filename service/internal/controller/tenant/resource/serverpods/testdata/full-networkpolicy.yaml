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
        cidr: 0.0.0.0/5
    - ipBlock:
        cidr: 8.0.0.0/7
    - ipBlock:
        cidr: 11.0.0.0/8
    - ipBlock:
        cidr: 12.0.0.0/6
    - ipBlock:
        cidr: 16.0.0.0/4
    - ipBlock:
        cidr: 32.0.0.0/3
    - ipBlock:
        cidr: 64.0.0.0/2
    - ipBlock:
        cidr: 128.0.0.0/1
    - ipBlock:
        cidr: ::/1
    - ipBlock:
        cidr: 8000::/2
    - ipBlock:
        cidr: c000::/3
    - ipBlock:
        cidr: e000::/4
    - ipBlock:
        cidr: f000::/5
    - ipBlock:
        cidr: f800::/6
    - ipBlock:
        cidr: fe00::/7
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
