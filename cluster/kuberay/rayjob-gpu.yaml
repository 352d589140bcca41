# SFT and then GRPO, on one node whose GPU the trainer shares with vLLM. It needs storage.yaml and the token's secret.
apiVersion: ray.io/v1
kind: RayJob
metadata: {name: recalltrace-job-gpu}
spec:
  # Without `sh -c`, the second command would run in the pod that submits the job.
  entrypoint: >-
    sh -c 'rt llm sft llm-small --out /data/runs/llm-small-sft --or-resume
    && rt llm grpo llm-small --start /data/runs/llm-small-sft --out /data/runs/llm-small --or-resume'
  backoffLimit: 5  # each try gets a new cluster, and goes on from the last checkpoint
  shutdownAfterJobFinishes: true
  rayClusterSpec:
    rayVersion: "2.61.0"
    authOptions: {mode: token, secretName: recalltrace-token}
    headGroupSpec:
      rayStartParams: {num-cpus: "3"}  # for vLLM's actor and the two that play; the other cores are the driver's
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
                requests: {cpu: "6", memory: 24Gi, nvidia.com/gpu: "1"}
                limits: {cpu: "6", memory: 24Gi, nvidia.com/gpu: "1"}
              volumeMounts: [{name: runs, mountPath: /data}]
          volumes:
            - name: runs
              persistentVolumeClaim: {claimName: recalltrace-runs}
