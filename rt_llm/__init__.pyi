from .data.sft_dataset import write_data
from .data.task_sets import export_tasks
from .hub.upload import push
from .launch import resume, train_grpo, train_selfplay, train_sft

__all__ = ["export_tasks", "push", "resume", "train_grpo", "train_selfplay", "train_sft", "write_data"]
