# AlphaFold-Multimer v3: the architecture, crops, MSA rows and losses of model_1_multimer_v3, but
# for the clamp on the interface FAPE, which is OpenFold's.
# DeepMind's code states no schedule for it, so that is the monomer's.
extends: initial_training.yaml
data:
  crop_size: 640
  msa_rows: 508
  extra_rows: 2048
model:
  multimer: true
  structure_module: {length_unit: 20}
  heads: {pae: true}
predict:
  recycles: 20
  recycle_tolerance: 0.5
  extra_rows: 2048
loss:
  violation: 1
  experimentally_resolved: 0.01
train:
  clamped_fraction: 1
