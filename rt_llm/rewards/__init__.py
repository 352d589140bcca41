"""What each role is paid in training."""
