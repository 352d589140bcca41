# The volume for runs, and an MLflow server with a volume of its own. Only head nodes mount the first.
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: recalltrace-runs}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 50Gi}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: recalltrace-mlflow}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 50Gi}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: recalltrace-mlflow}
spec:
  strategy: {type: Recreate}  # SQLite takes one server
  selector: {matchLabels: {app: recalltrace-mlflow}}
  template:
    metadata: {labels: {app: recalltrace-mlflow}}
    spec:
      containers:
        - name: mlflow
          image: recalltrace:cpu
          command:
            - mlflow
            - server
            - --host=0.0.0.0
            - --port=5000
            - --workers=2
            - --allowed-hosts=recalltrace-mlflow:5000,localhost:*,127.0.0.1:*
            - --backend-store-uri=sqlite:////mlflow/mlflow.db
            - --artifacts-destination=/mlflow/artifacts
          ports: [{containerPort: 5000}]
          readinessProbe: {httpGet: {path: /health, port: 5000}}
          resources: {requests: {cpu: 500m, memory: 2Gi}}
          volumeMounts: [{name: store, mountPath: /mlflow}]
      volumes:
        - name: store
          persistentVolumeClaim: {claimName: recalltrace-mlflow}
---
apiVersion: v1
kind: Service
metadata: {name: recalltrace-mlflow}
spec:
  selector: {app: recalltrace-mlflow}
  ports: [{port: 5000}]
