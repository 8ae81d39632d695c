# The model of ./run demo: it learns the bundled structures in a few minutes on two cores.
# It is meant to memorise them, so it has no dropout.
data:
  root: ../examples/demo/data
  crop_size: 64
  msa_rows: 8
  extra_rows: 8
model:
  pair_channels: 32
  single_channels: 64
  templates: {enabled: false}
  extra_msa:
    blocks: 1
    msa_channels: 32
    row_attention: {heads: 2, head_channels: 16, dropout: 0}
    column_attention: {heads: 2, head_channels: 16}
    outer_product_channels: 8
    triangle_multiplication: {channels: 32, dropout: 0}
    triangle_attention: {heads: 2, head_channels: 16, dropout: 0}
  evoformer:
    blocks: 2
    msa_channels: 64
    row_attention: {heads: 4, head_channels: 16, dropout: 0}
    column_attention: {heads: 4, head_channels: 16}
    outer_product_channels: 16
    triangle_multiplication: {channels: 32, dropout: 0}
    triangle_attention: {heads: 2, head_channels: 16, dropout: 0}
  structure_module:
    layers: 4
    dropout: 0
    channels: 64
    attention: {heads: 4}
    torsions: {channels: 64}
  heads: {plddt_channels: 64}
  atom_encoder:
    enabled: true
    channels: 32
    pair_channels: 8
    token_channels: 32
    blocks: 1
    heads: 2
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
  min_resolution: 0  # Several of the bundled files state none.
train:
  steps: 3000
  minutes: 4.5
  max_recycles: 0
  clamped_fraction: 0
  learning_rate: 2e-3
  beta2: 0.99
  warmup_steps: 100
  decay_start: 1500
  decay_steps: 1500
  final_rate_factor: 0.05
  average_decay: 0.98
  validate_every: 250
