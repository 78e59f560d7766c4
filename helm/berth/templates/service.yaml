apiVersion: v1
kind: Service
metadata:
  name: berth
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "berth.labels" . | nindent 4 }}
    app.kubernetes.io/component: operator
spec:
  selector:
    {{- include "berth.selector" . | nindent 4 }}
  ports:
    - {name: http, port: 8080, targetPort: http}
