# Build from the checkout's root. docs/cluster.md has the commands for a CPU image and a GPU image.
FROM python:3.11-slim

ARG TORCH_INDEX=""
ARG EXTRAS=llm
# KubeRay's probes call wget, the launcher calls rsync, and vLLM compiles kernels.
RUN apt-get update \
    && apt-get install -y --no-install-recommends g++ rsync wget \
    && rm -rf /var/lib/apt/lists/*

COPY constraints.txt /source/
RUN pip install --no-cache-dir -c /source/constraints.txt ${TORCH_INDEX:+--index-url "$TORCH_INDEX"} torch
COPY . /source
RUN pip install --no-cache-dir "/source[$EXTRAS]" "$(grep '^ray==' /source/constraints.txt)" boto3 \
    && rt eval expert --episodes 8 \
    && rm -rf /source
# That evaluation compiled the kernels, so that nodes need not.

ENV RAY_USAGE_STATS_ENABLED=0 MLFLOW_DISABLE_TELEMETRY=true VLLM_NO_USAGE_STATS=1
WORKDIR /root
