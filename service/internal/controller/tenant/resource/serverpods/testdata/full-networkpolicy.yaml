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
        except:
        - 10.0.0.0/8
    - ipBlock:
        cidr: ::/0
        except:
        - fc00::/7
  - ports:
    - port: 2379
      protocol: TCP
  - ports:
    - port: 12379
      protocol: TCP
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
