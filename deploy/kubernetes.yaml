# Replicas over a PostgreSQL that you provide. Build the image, name it below, and first run:
#   kubectl create secret generic signpost --from-literal=store=postgresql://... \
#     --from-literal=admin-token=$(openssl rand -hex 32) --from-literal=query-token=$(openssl rand -hex 32)
# Clients need one of the tokens, and so does Prometheus to scrape. The probes need none.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: signpost
spec:
  selector:
    matchLabels: {app: signpost}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: {app: signpost}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "7071"}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # They would add SIGNPOST_* variables.
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: signpost}
      containers:
        - name: signpost
          image: signpost:0.1.0
          args:
            - serve
            - --admin-token-file=/secrets/admin-token
            - --query-token-file=/secrets/query-token
            - --threads=4
            - --max-connection-age=5m
            - --drain-delay=5s
            - --drain-timeout=10s
          env:
            - name: SIGNPOST_STORE
              valueFrom:
                secretKeyRef: {name: signpost, key: store}
          ports:
            - {name: grpc, containerPort: 7070}
            - {name: http, containerPort: 7071}
          # No CPU limit: throttling would stall lookups behind a compile. A request alone does not
          # show inside the container, hence --threads. The memory budget follows the limit.
          resources:
            requests: {cpu: "2", memory: 4Gi}
            limits: {memory: 4Gi}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            initialDelaySeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: cache, mountPath: /data}
            - {name: secrets, mountPath: /secrets, readOnly: true}
      volumes:
        - {name: cache, emptyDir: {}}
        - name: secrets
          secret:
            secretName: signpost
            items: [{key: admin-token, path: admin-token}, {key: query-token, path: query-token}]
---
apiVersion: v1
kind: Service
metadata:
  name: signpost
spec:
  selector: {app: signpost}
  ports:
    - {name: grpc, port: 7070, targetPort: grpc, appProtocol: kubernetes.io/h2c}
    - {name: http, port: 7071, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: signpost
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: signpost}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: signpost
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: signpost}
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 60}
  # Every replica compiles each upload, so a short burst of work is no reason for more of them.
  behavior:
    scaleUp: {stabilizationWindowSeconds: 180}
