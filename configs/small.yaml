# A plain AlphaFold 2 model of 1.9 million parameters, for a few CPU cores.
data:
  crop_size: 64
  msa_rows: 32
  extra_rows: 64
model:
  pair_channels: 64
  single_channels: 128
  templates: {enabled: false}
  extra_msa:
    blocks: 1
    triangle_multiplication: {channels: 64}
    triangle_attention: {head_channels: 16}
  evoformer:
    blocks: 4
    msa_channels: 64
    row_attention: {head_channels: 8}
    column_attention: {head_channels: 8}
    triangle_multiplication: {channels: 64}
    triangle_attention: {head_channels: 16}
  structure_module: {channels: 128}
predict:
  recycles: 0
  msa_rows: 32
  extra_rows: 256
loss:
  violation: 0
  min_resolution: 0  # Files cut down to one chain seldom state a resolution.
train:
  steps: 10000
  max_recycles: 0
  # Clamped FAPE has no gradient beyond 10 Å, and a short run would stay folded onto the origin.
  clamped_fraction: 0
  warmup_steps: 200
  decay_start: 5000
  decay_steps: 5000
  final_rate_factor: 0.05
  average_decay: 0.99
  validate_every: 2000
