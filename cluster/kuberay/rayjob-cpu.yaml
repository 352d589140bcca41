# One run on CPU nodes of its own. It needs storage.yaml and the token's secret.
apiVersion: ray.io/v1
kind: RayJob
metadata: {name: recalltrace-job-cpu}
spec:
  entrypoint: rt train recall --out runs/recall --or-resume
  backoffLimit: 5  # each try gets a new cluster, and goes on from the last checkpoint
  shutdownAfterJobFinishes: true
  rayClusterSpec:
    rayVersion: "2.61.0"
    authOptions: {mode: token, secretName: recalltrace-token}
    enableInTreeAutoscaling: true
    autoscalerOptions: {version: v2, idleTimeoutSeconds: 120}
    headGroupSpec:
      rayStartParams: {num-cpus: "0"}  # the head's cores are the driver's
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: ray-head
              image: recalltrace:cpu
              env:
                - {name: RECALLTRACE_HOME, value: /data}
                - {name: MLFLOW_TRACKING_URI, value: "http://recalltrace-mlflow:5000"}
              resources:
                requests: {cpu: "4", memory: 16Gi}
                limits: {cpu: "4", memory: 16Gi}
              volumeMounts: [{name: runs, mountPath: /data}]
          volumes:
            - name: runs
              persistentVolumeClaim: {claimName: recalltrace-runs}
    workerGroupSpecs:
      - groupName: cpu
        replicas: 0
        minReplicas: 0
        maxReplicas: 8
        rayStartParams: {}
        template:
          spec:
            restartPolicy: Never
            containers:
              - name: ray-worker
                image: recalltrace:cpu
                resources:
                  requests: {cpu: "2", memory: 4Gi}
                  limits: {cpu: "2", memory: 4Gi}
