# AlphaFold's initial training (Jumper et al. 2021, Supplementary Table 4): 10 million samples.
# Model keys that are not set here have the official values.
data:
  crop_size: 256
  msa_rows: 124
  extra_rows: 1024
  templates: 4
model:
  heads: {pae: false}
loss:
  violation: 0
  experimentally_resolved: 0
train:
  steps: 78000
  batch_size: 128
  learning_rate: 1e-3
  warmup_steps: 1000
  decay_start: 50000
  final_rate_factor: 0.95
