"""The stages that steer a thread: checkpoints, re-surveys, repairs and replication."""
