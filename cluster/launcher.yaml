# For `ray up`: a head on AWS, with spot workers that come and go. Name your own image and region.
cluster_name: recalltrace
max_workers: 12
idle_timeout_minutes: 5

provider:
  type: aws
  region: us-west-2

auth:
  ssh_user: ubuntu

docker:
  image: recalltrace:gpu
  container_name: recalltrace
  head_run_options: ["--volume /home/ubuntu/recalltrace:/data", "--env RECALLTRACE_HOME=/data"]

head_node_type: head
available_node_types:
  head:
    resources: {CPU: 0}  # its cores are the driver's
    node_config:
      InstanceType: m6a.xlarge
      BlockDeviceMappings: &disk
        - {DeviceName: /dev/sda1, Ebs: {VolumeSize: 200}}
  cpu:
    min_workers: 0
    max_workers: 8
    resources: {}
    node_config:
      InstanceType: m6a.xlarge  # the head's type, since a result repeats only on one type of processor
      InstanceMarketOptions: {MarketType: spot}
      BlockDeviceMappings: *disk
  gpu:
    min_workers: 0
    max_workers: 4
    resources: {}
    node_config:
      InstanceType: g5.2xlarge
      BlockDeviceMappings: *disk

# The image has all that is needed. Left out, these would install another Ray.
setup_commands: []
head_setup_commands: []
