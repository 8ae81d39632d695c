# AlphaFold's fine-tuning, which gives model_1: 1.5 million more samples.
# Start from trained weights with train.initial_weights=W.
extends: initial_training.yaml
data:
  crop_size: 384
  msa_rows: 508
  extra_rows: 5120
loss:
  violation: 1
  experimentally_resolved: 0.01
train:
  steps: 12000
  learning_rate: 5e-4
  warmup_steps: 0
