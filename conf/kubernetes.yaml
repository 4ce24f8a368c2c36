# Runs a job of three nodes. docs/launchers.md says what the image, the secret and the volume must hold.
apiVersion: v1
kind: Service
metadata: { name: tempo }
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: { app: tempo }
---
apiVersion: batch/v1
kind: Job
metadata: { name: tempo }
spec:
  completionMode: Indexed
  completions: 3
  parallelism: 3
  # A pod is replaced only when it has ended, so that two never have the same index.
  podReplacementPolicy: Failed
  backoffLimit: 20
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions: [{ type: DisruptionTarget }]
      # The program has failed, or a setting is wrong. A pod that was stopped (143) or killed (137) is replaced.
      - action: FailJob
        onExitCodes: { operator: In, values: [1, 2] }
  successPolicy:
    rules: [{ succeededIndexes: "0" }]
  template:
    metadata: { labels: { app: tempo } }
    spec:
      subdomain: tempo
      restartPolicy: Never
      # Keep this above tempo.cluster.leave-timeout.
      terminationGracePeriodSeconds: 30
      volumes:
        - { name: tls, secret: { secretName: tempo-tls } }
        - { name: checkpoints, persistentVolumeClaim: { claimName: tempo-checkpoints } }
      containers:
        - name: node
          image: my-tempo-program
          workingDir: /app
          volumeMounts:
            - { name: tls, mountPath: /etc/tempo, readOnly: true }
            - { name: checkpoints, mountPath: /app/checkpoints }
          # A shell that stayed as process 1 would ignore SIGTERM, hence exec. The JVM would keep a stale DNS answer for
          # 30 s more than the cluster does, hence the ttl.
          command:
            - sh
            - -c
            - |
              options="--config conf/kubernetes.conf --jvm -Dsun.net.inetaddr.ttl=1"
              if [ "$JOB_COMPLETION_INDEX" = 0 ]; then
                exec bin/tempo run --restarts 3 $options --classpath app.jar com.example.Main
              fi
              exec bin/tempo node $options
