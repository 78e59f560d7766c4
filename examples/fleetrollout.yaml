apiVersion: berth.dev/v1alpha1
kind: FleetRollout
metadata:
  name: to-1-34-3
spec:
  selector: {matchLabels: {tier: standard}}
  version: v1.34.3
  waves:
    - name: canary
      selector: {matchLabels: {ring: canary}}
      soak: 10m
  maxConcurrent: 25%
  progressDeadline: 30m
  maxFailures: 0
