# SPDX-License-Identifier: MIT
# One bpfstat on each node. Build the image from packaging/container/Containerfile, push it to
# your registry, name it below, and `kubectl apply -f` this file.
apiVersion: v1
kind: Namespace
metadata:
  name: bpfstat
  labels:
    # hostPID, hostPaths and the capabilities are each beyond the baseline standard.
    pod-security.kubernetes.io/enforce: privileged
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: bpfstat
  namespace: bpfstat
  labels:
    app.kubernetes.io/name: bpfstat
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: bpfstat
  template:
    metadata:
      labels:
        app.kubernetes.io/name: bpfstat
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9743"
    spec:
      # So that ids, command lines and the threads found asleep at the start are the node's.
      hostPID: true
      automountServiceAccountToken: false
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
        - operator: Exists
      containers:
        - name: bpfstat
          image: bpfstat:0.2.0
          args: [serve, --listen, ":9743"]
          ports:
            - name: metrics
              containerPort: 9743
          readinessProbe:
            httpGet: {path: /healthz, port: metrics}
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            initialDelaySeconds: 10
            timeoutSeconds: 5
          resources:
            requests: {cpu: 10m, memory: 64Mi}
            limits: {memory: 256Mi}
          securityContext:
            # Kubernetes gives capabilities to root only.
            runAsUser: 0
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            seccompProfile:
              type: RuntimeDefault
            capabilities:
              drop: [ALL]
              # Add SYS_ADMIN where kernel.perf_event_paranoid is above 2, as on Debian and Ubuntu,
              # or where the runtime's seccomp profile allows bpf only with it.
              add: [BPF, PERFMON]
          volumeMounts:
            # Paths in the cgroup label start at the mount that bpfstat sees.
            - name: cgroups
              mountPath: /sys/fs/cgroup
              readOnly: true
            # The names of these links are those of pods and containers. The logs stay out of reach.
            - name: containers
              mountPath: /var/log/containers
              readOnly: true
            # Or else users would get the names that their ids have in the image.
            - name: users
              mountPath: /etc/passwd
              readOnly: true
      volumes:
        - name: cgroups
          hostPath: {path: /sys/fs/cgroup, type: Directory}
        - name: containers
          hostPath: {path: /var/log/containers, type: Directory}
        - name: users
          hostPath: {path: /etc/passwd, type: File}
---
# The page names every process on the node, so only the namespace of Prometheus may read it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: bpfstat
  namespace: bpfstat
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: bpfstat
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: monitoring
      ports:
        - port: metrics
