# A plain AlphaFold 2 model that learns what it can in 30 minutes on two cores: see docs/recipe.md.
data:
  crop_size: 64
  msa_rows: 8
  extra_rows: 256  # Contacts come from these, and they are cheap.
  corrupted_fraction: 0
model:
  pair_channels: 48
  single_channels: 96
  templates: {enabled: false}
  # DeepMind's code gives both stacks one config, and OpenFold gives rows and columns the same heads.
  extra_msa:
    blocks: 1
    msa_channels: 32
    row_attention: {heads: 2, head_channels: 16, dropout: 0}
    column_attention: {heads: 2, head_channels: 16}
    msa_transition_factor: 2
    outer_product_channels: 16
    triangle_multiplication: {channels: 32, dropout: 0}
    triangle_attention: {heads: 2, head_channels: 16, dropout: 0}
    pair_transition_factor: 2
  evoformer:
    blocks: 3
    msa_channels: 64
    row_attention: {heads: 2, head_channels: 32, dropout: 0}
    column_attention: {heads: 2, head_channels: 32}
    msa_transition_factor: 2
    outer_product_channels: 16
    triangle_multiplication: {channels: 32, dropout: 0}
    triangle_attention: {heads: 2, head_channels: 16, dropout: 0}
    pair_transition_factor: 2
  structure_module:
    layers: 6
    dropout: 0
    channels: 96
    attention: {heads: 6}
    torsions: {channels: 32}
  heads: {plddt_channels: 32}
predict:
  recycles: 0
  msa_rows: 8
  extra_rows: 1024
  corrupted_fraction: 0
loss:
  backbone_fape: 0.5
  sidechain_fape: 0.5
  smooth_lddt: 10
  distogram: 5
  chi: 0.1
  masked_msa: 0
  violation: 0
  min_resolution: 0  # Files cut down to one chain seldom state a resolution.
train:
  steps: 6200
  max_recycles: 0
  # Clamped FAPE has no gradient beyond 10 Å, and a short run would stay folded onto the origin.
  clamped_fraction: 0
  initialization: covariance
  optimizer: soap
  learning_rate: 4e-3
  beta1: 0.95
  beta2: 0.99
  epsilon: 1e-8
  weight_decay: 0.05
  warmup_steps: 100
  decay_start: 2000
  decay_steps: 4200
  final_rate_factor: 0.02
  average_decay: 0.995
  validate_every: 1000
  stages:
    domains: {first_step: 2001, data: {crop_size: 128}}
    chains: {first_step: 5001, data: {crop_size: 192}}
