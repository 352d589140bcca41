# One run on GPU nodes of its own. It needs storage.yaml and the token's secret.
apiVersion: ray.io/v1
kind: RayJob
metadata: {name: recalltrace-job-gpu}
spec:
  entrypoint: rt llm grpo llm-small --set llm.device=cuda --out runs/llm-small --or-resume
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
              image: recalltrace:gpu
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
                image: recalltrace:gpu
                resources:
                  requests: {cpu: "2", memory: 4Gi}
                  limits: {cpu: "2", memory: 4Gi}
      - groupName: gpu
        replicas: 0
        minReplicas: 0
        maxReplicas: 4
        rayStartParams: {}
        template:
          spec:
            restartPolicy: Never
            containers:
              - name: ray-worker
                image: recalltrace:gpu
                resources:
                  requests: {cpu: "4", memory: 32Gi, nvidia.com/gpu: "1"}
                  limits: {cpu: "4", memory: 32Gi, nvidia.com/gpu: "1"}
