# A small AlphaFold-Multimer for a CPU, which learns a dimer by heart in a few minutes: see
# docs/complexes.md. The triangle layers are narrow, as their cost is cubic in the residues.
data:
  crop_size: 64
  msa_rows: 4
  extra_rows: 16
  corrupted_fraction: 0
model:
  multimer: true
  pair_channels: 32
  single_channels: 64
  templates: {enabled: false}
  extra_msa:
    blocks: 1
    msa_channels: 32
    row_attention: {heads: 2, head_channels: 16, dropout: 0}
    column_attention: {heads: 2, head_channels: 16}
    msa_transition_factor: 2
    outer_product_channels: 16
    triangle_multiplication: {channels: 16, dropout: 0}
    triangle_attention: {heads: 1, head_channels: 16, dropout: 0}
    pair_transition_factor: 2
  evoformer:
    blocks: 1
    msa_channels: 64
    row_attention: {heads: 4, head_channels: 16, dropout: 0}
    column_attention: {heads: 4, head_channels: 16}
    msa_transition_factor: 2
    outer_product_channels: 16
    triangle_multiplication: {channels: 16, dropout: 0}
    triangle_attention: {heads: 1, head_channels: 16, dropout: 0}
    pair_transition_factor: 2
  structure_module:
    layers: 4
    dropout: 0
    channels: 64
    attention: {heads: 4}
    torsions: {channels: 32}
  heads: {plddt_channels: 32}
predict:
  recycles: 0
  msa_rows: 4
  extra_rows: 16
  corrupted_fraction: 0
loss:
  backbone_fape: 1
  interface_fape: 1
  centre_of_mass: 4  # With much less, identical chains fold on top of each other and stay there.
  sidechain_fape: 1
  smooth_lddt: 2
  distogram: 0.5
  chi: 0.2
  masked_msa: 0
  violation: 0
train:
  steps: 700
  max_recycles: 0
  clamped_fraction: 0
  optimizer: soap
  learning_rate: 4e-3
  beta1: 0.95
  beta2: 0.99
  epsilon: 1e-8
  warmup_steps: 50
  decay_start: 500
  decay_steps: 200
  final_rate_factor: 0.02
  average_decay: 0.95
  validate_every: 100
  stages:
    whole: {first_step: 301, data: {crop_size: 256}}
