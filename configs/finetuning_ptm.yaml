# Fine-tuning with the PAE head: the architecture of model_1_ptm.
extends: finetuning.yaml
model:
  heads: {pae: true}
