# For `ray up`: a head on AWS, with spot workers that come and go. Name your own image, AMI and region.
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
  # Ray passes only --runtime=nvidia, which shows a container no GPU unless it is asked to.
  run_options: ["--env NVIDIA_VISIBLE_DEVICES=all", "--env NVIDIA_DRIVER_CAPABILITIES=compute,utility"]
  head_run_options: ["--volume /home/ubuntu/recalltrace:/data", "--env RECALLTRACE_HOME=/data"]

head_node_type: head
available_node_types:
  head:
    resources: {CPU: 0}  # its cores are the driver's
    node_config:
      InstanceType: m6a.xlarge
      ImageId: &image YOUR_AMI  # with Docker and NVIDIA's driver; without one, Ray picks an Ubuntu 18.04
      BlockDeviceMappings: &disk
        - {DeviceName: /dev/sda1, Ebs: {VolumeSize: 200}}
  cpu:
    min_workers: 0
    max_workers: 8
    resources: {}
    node_config:
      InstanceType: m6a.xlarge  # the head's type, since a result repeats only on one type of processor
      InstanceMarketOptions: {MarketType: spot}
      ImageId: *image
      BlockDeviceMappings: *disk
  gpu:
    min_workers: 0
    max_workers: 4
    resources: {}
    node_config:
      InstanceType: g5.2xlarge
      ImageId: *image
      BlockDeviceMappings: *disk

# The image has all that is needed. Left out, these would install another Ray.
setup_commands: []
head_setup_commands: []
