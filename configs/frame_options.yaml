# The model of the comparison in docs/structure-module.md: small enough to train in half a minute
# on one core. Give it data.root.
data:
  crop_size: 48
  msa_rows: 8
  extra_rows: 8
  workers: 1
model:
  pair_channels: 32
  single_channels: 64
  templates: {enabled: false}
  extra_msa:
    blocks: 1
    msa_channels: 16
    row_attention: {heads: 1, head_channels: 16, dropout: 0}
    column_attention: {heads: 1, head_channels: 16}
    outer_product_channels: 8
    triangle_multiplication: {channels: 16, dropout: 0}
    triangle_attention: {heads: 1, head_channels: 16, dropout: 0}
  evoformer:
    blocks: 1
    msa_channels: 32
    row_attention: {heads: 2, head_channels: 16, dropout: 0}
    column_attention: {heads: 2, head_channels: 16}
    outer_product_channels: 16
    triangle_multiplication: {channels: 32, dropout: 0}
    triangle_attention: {heads: 2, head_channels: 16, dropout: 0}
  structure_module:
    layers: 4
    dropout: 0
    channels: 64
    attention: {heads: 4}
    torsions: {channels: 32}
  heads: {plddt_channels: 32}
predict:
  recycles: 0
  msa_rows: 8
  extra_rows: 8
loss:
  backbone_fape: 1
  distogram: 1
  chi: 0.1
  masked_msa: 0.2
  violation: 0
  min_resolution: 0
train:
  steps: 1000
  max_recycles: 0
  clamped_fraction: 0
  learning_rate: 2e-3
  beta2: 0.99
  warmup_steps: 50
  decay_start: 500
  decay_steps: 500
  final_rate_factor: 0.05
  average_decay: 0.98
  checkpoint_every: 1000
  validate_every: 1000
