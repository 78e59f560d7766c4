# berth host add metal-1 creates such a Host, and prints the line that enrols its machine.
apiVersion: berth.dev/v1alpha1
kind: Host
metadata:
  name: metal-1
  labels: {disk: ssd}
spec:
  failureDomain: rack-1
